import { SECRET, answer, api } from "./client";

export async function signInWithKey(key: string): Promise<void> {
  const headers = { Authorization: `Bearer ${key}` };
  const { secret } = await answer(api.POST("/v1/browser/session", { body: {}, headers }));
  localStorage.setItem(SECRET, secret);
}

export async function signInWithLink(code: string): Promise<void> {
  // A link that somebody else made must not turn this browser into them. It is spent, and its cookie dropped.
  if (localStorage.getItem(SECRET) && (await api.GET("/v1/me")).data) {
    await api.POST("/v1/browser/session", { body: { code }, credentials: "omit" });
    return;
  }
  const { secret } = await answer(api.POST("/v1/browser/session", { body: { code } }));
  localStorage.setItem(SECRET, secret);
}

export async function signOut(): Promise<void> {
  await answer(api.DELETE("/v1/browser/session"));
  // Drafts go too: the next person at this browser may be another.
  localStorage.clear();
  sessionStorage.clear();
  location.replace("/");
}
