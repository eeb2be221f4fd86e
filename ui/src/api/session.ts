import { SECRET_STORAGE_KEY, api, dataOf } from "./client";

export async function signInWithKey(key: string): Promise<void> {
  const headers = { Authorization: `Bearer ${key}` };
  const { secret } = await dataOf(api.POST("/v1/browser/session", { body: {}, headers }));
  localStorage.setItem(SECRET_STORAGE_KEY, secret);
}

export async function signInWithCode(code: string): Promise<void> {
  // A sign-in code that somebody else made must not turn this browser into them. The code is spent, and its cookie dropped.
  if (localStorage.getItem(SECRET_STORAGE_KEY) && (await api.GET("/v1/me")).data) {
    await api.POST("/v1/browser/session", { body: { code }, credentials: "omit" });
    return;
  }
  const { secret } = await dataOf(api.POST("/v1/browser/session", { body: { code } }));
  localStorage.setItem(SECRET_STORAGE_KEY, secret);
}

export async function signOut(): Promise<void> {
  await dataOf(api.DELETE("/v1/browser/session"));
  // Drafts go too: the next person at this browser may be another.
  localStorage.clear();
  sessionStorage.clear();
  location.replace("/");
}
