import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SECURE_HEADER } from "@/lib/platform/http/client-headers";
import { clientOf, parseProxies } from "@/lib/platform/http/forwarded";
import { readSettings } from "@/lib/platform/settings/settings";
import { checkOrigin } from "@/lib/server/routes/origin";
import { networkOf } from "./attempts";
import { safeNextPath } from "./next-path";
import { checkAuthSettings } from "./settings";

const oidc = {
  STATEHOUSE_URL: "https://statehouse.example.com",
  STATEHOUSE_OIDC_ISSUER: "https://id.example.com/",
  STATEHOUSE_OIDC_CLIENT_ID: "statehouse",
};

describe("the page after sign-in", () => {
  test("keeps its path, query and fragment", () => {
    expect(safeNextPath("/apps/a/diff?from=1&to=%2F#row")).toBe("/apps/a/diff?from=1&to=%2F#row");
  });

  test("is never on another site, in the API, or the sign-in page again", () => {
    for (const next of ["https://other.example", "//other.example", "/\\other.example", "/api/v1/apps", "/sign-in"])
      expect(safeNextPath(next)).toBe("/");
    const pieces = fc.constantFrom("/", "\\", ".", "..", "%2e", "\t", "\n", "@", ":", "other.example", "?", "#");
    fc.assert(
      fc.property(fc.array(pieces), (parts) => {
        expect(new URL(safeNextPath(`/${parts.join("")}`), "https://own.example").host).toBe("own.example");
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe("settings", () => {
  test("map groups to roles, LDAP names included", () => {
    const STATEHOUSE_OIDC_ROLES = "Platform Team = admin, cn=dev,ou=groups=reviewer,*=viewer";
    expect(checkAuthSettings(readSettings({ ...oidc, STATEHOUSE_OIDC_ROLES })).oidc).toMatchObject({
      issuer: "https://id.example.com",
      roles: [
        { group: "Platform Team", role: "admin" },
        { group: "cn=dev,ou=groups", role: "reviewer" },
        { group: "*", role: "viewer" },
      ],
    });
  });

  test.each([
    [{ STATEHOUSE_PASSWORDS: "off" }, /no way to sign in/],
    [{ STATEHOUSE_PASSWORDS: "false" }, /STATEHOUSE_PASSWORDS: must be on or off/],
    [{ STATEHOUSE_TRUSTED_PROXIES: "proxy.example.com" }, /STATEHOUSE_TRUSTED_PROXIES/],
    [{ STATEHOUSE_TRUSTED_PROXIES: "10.0.0.0/33" }, /STATEHOUSE_TRUSTED_PROXIES/],
    [{ ...oidc, STATEHOUSE_OIDC_CLIENT_ID: "" }, /needs both/],
    [{ ...oidc, STATEHOUSE_URL: "" }, /needs STATEHOUSE_URL/],
    [{ ...oidc, STATEHOUSE_OIDC_ISSUER: "http://id.example.com" }, /https/],
    [{ ...oidc, STATEHOUSE_OIDC_ROLES: "platform=owner" }, /STATEHOUSE_OIDC_ROLES/],
    [{ ...oidc, STATEHOUSE_OIDC_ROLES: "platform=owner,dev=viewer" }, /STATEHOUSE_OIDC_ROLES/],
    [{ ...oidc, STATEHOUSE_OIDC_ROLES: "platform,dev=viewer" }, /STATEHOUSE_OIDC_ROLES/],
  ])("that cannot work name the variable to fix: %#", (env, message) => {
    expect(() => checkAuthSettings(readSettings(env))).toThrow(message);
  });
});

describe("forwarded headers", () => {
  const proxies = parseProxies("10.0.0.0/8, ::1");
  const headers = {
    host: "inner:3000",
    "x-forwarded-for": "198.51.100.1, 203.0.113.7:5100, 10.0.0.2",
    "x-forwarded-proto": "https",
    "x-forwarded-host": "statehouse.example.com",
  };

  test("count for nothing from a peer that is not a trusted proxy", () => {
    expect(clientOf("192.0.2.1", headers, proxies)).toMatchObject({
      address: "192.0.2.1",
      host: "inner:3000",
      secure: false,
    });
  });

  test("name the nearest address that is not a trusted proxy", () => {
    expect(clientOf("::ffff:10.0.0.1", headers, proxies)).toMatchObject({
      address: "203.0.113.7",
      host: "statehouse.example.com",
      secure: true,
    });
    expect(clientOf("::1", { "x-forwarded-for": "192.0.2.1, junk" }, proxies).address).toBe("::1");
  });

  test.each([
    ["127.0.0.1", { host: "localhost:3000" }, true],
    ["::1", { host: "[::1]:3000" }, true],
    ["::ffff:127.0.0.1", { host: "127.0.0.1:3000" }, true],
    ["192.0.2.1", { host: "localhost:3000" }, false],
    ["127.0.0.1", { host: "127.0.0.1.example.com" }, false],
    ["127.0.0.1", { host: "localhost.example.com" }, false],
    ["127.0.0.1", { host: "localhost", "x-forwarded-for": "127.0.0.1" }, false],
  ])("a request is local only if its peer and host are loopback, with no proxy: %s %j", (peer, given, local) => {
    expect(clientOf(peer, given, proxies).local).toBe(local);
  });
});

test("the addresses of one IPv6 network are limited together", () => {
  expect(networkOf("2001:db8::1")).toBe(networkOf("2001:db8:0:0:a:b:c:d"));
  expect(networkOf("2001:db8::1")).not.toBe(networkOf("2001:db8:0:1::1"));
});

test.each([
  [{}, {}, true],
  [{}, { origin: "http://localhost:3000", host: "localhost:3000" }, true],
  [{}, { origin: "http://localhost:4000", host: "localhost:3000" }, false],
  [{}, { origin: "null", host: "localhost:3000" }, false],
  [{}, { "sec-fetch-site": "same-site" }, false],
  [{}, { origin: "http://a.example", host: "a.example", [SECURE_HEADER]: "true" }, false],
  [oidc, { origin: "https://statehouse.example.com", host: "inner:3000" }, true],
  [oidc, { origin: "http://statehouse.example.com", host: "statehouse.example.com" }, false],
])("only scripts and Statehouse's own pages may change data: %#", (env, headers, allowed) => {
  const check = expect(() => checkOrigin(readSettings(env), new Headers(headers as Record<string, string>)));
  if (allowed) check.not.toThrow();
  else check.toThrow(/another site/);
});
