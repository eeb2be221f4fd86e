// A team server over HTTPS on loopback, with a scratch authority, and people's homes that trust it.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect } from "@playwright/test";
import { BINARY } from "./machine";

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Writes `ca.pem`, and `cert.pem` and `key.pem` for 127.0.0.1. */
function writeCertificates(folder: string): void {
  const request = (...args: string[]): unknown =>
    execFileSync("openssl", ["req", "-x509", "-nodes", "-days", "2", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", ...args], {
      cwd: folder,
      stdio: "pipe",
    });
  request("-subj", "/CN=Scratch authority", "-keyout", "ca.key", "-out", "ca.pem");
  const extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"];
  request("-subj", "/CN=127.0.0.1", "-CA", "ca.pem", "-CAkey", "ca.key", "-keyout", "key.pem", "-out", "cert.pem", ...extensions);
}

export class Team {
  url = "";
  private readonly folder = mkdtempSync(join(tmpdir(), "aboard-team-"));
  private readonly logins = new Set<string>();
  private server: ChildProcess | undefined;

  /** Its admin is alex, who is logged in. */
  async start(): Promise<void> {
    writeCertificates(this.folder);
    // Another test may take the port between our finding it free and the server's binding it.
    await expect.poll(() => this.listen()).toBe(true);
    this.shell("alex", `aboard login ${this.url}`, readFileSync(join(this.folder, "data/admin-key"), "utf8"));
  }

  private async listen(): Promise<boolean> {
    const address = `127.0.0.1:${await freePort()}`;
    this.url = `https://${address}`;
    const args = [
      "serve",
      "--team",
      "--admin",
      "alex",
      "--data",
      "data",
      "--listen",
      address,
      "--public-url",
      this.url,
      "--tls-cert",
      "cert.pem",
      "--tls-key",
      "key.pem",
    ];
    const server = spawn(BINARY, args, { cwd: this.folder, env: { HOME: this.folder }, stdio: ["ignore", "ignore", "pipe"] });
    this.server = server;
    return new Promise((resolve) => {
      server.stderr.on("data", (line) => String(line).includes('"listening"') && resolve(true));
      server.on("exit", () => resolve(false));
    });
  }

  /** Runs a line as it would be pasted into the terminal of the person with this login. */
  shell(login: string, line: string, input = ""): string {
    const home = join(this.folder, login);
    mkdirSync(home, { recursive: true });
    this.logins.add(login);
    const env = {
      HOME: home,
      ABOARD_HOME: home,
      USER: login,
      PATH: dirname(BINARY),
      BROWSER: "/bin/true",
      SSL_CERT_FILE: join(this.folder, "ca.pem"),
    };
    return execFileSync("/bin/sh", ["-c", line], { env, cwd: home, input, encoding: "utf8" });
  }

  async stop(): Promise<void> {
    for (const login of this.logins) this.shell(login, "aboard down");
    if (this.server?.kill()) await once(this.server, "exit");
    rmSync(this.folder, { recursive: true });
  }
}
