import fc from "fast-check";
import { expect, test } from "vitest";
import { interleave } from "./interleave";

const histories = fc.array(fc.array(fc.boolean(), { minLength: 1, maxLength: 6 }), { maxLength: 4 });

function listing(keys, timeAt) {
  return keys.flatMap((history, key) =>
    history.map((deleted, place) => ({
      deleted,
      Key: `key-${key}`,
      VersionId: `${key}-${place}`,
      IsLatest: place === 0,
      LastModified: new Date(timeAt(place)),
    })),
  );
}

function expectOrder(entries, sentAs) {
  const [versions, markers] = [false, true].map((kind) => entries.filter((entry) => entry.deleted === kind));
  const xml = sentAs(versions, markers).map((entry) => (entry.deleted ? "<DeleteMarker>" : "<Version><VersionId>"));
  const ids = interleave(versions, markers, xml.join("")).map((version) => version.versionId);
  expect(ids).toEqual(entries.map((entry) => entry.VersionId));
}

test("the XML's order settles tied timestamps", () => {
  const holds = fc.property(histories, (keys) => {
    const entries = listing(keys, () => 0);
    expectOrder(entries, () => entries);
  });
  fc.assert(holds, { seed: 1 });
});

test("kinds that are sent apart are joined by key, latest flag and time", () => {
  const holds = fc.property(histories, (keys) => {
    const entries = listing(keys, (place) => 100 - Math.max(place, 1));
    expectOrder(entries, (versions, markers) => [...markers, ...versions]);
  });
  fc.assert(holds, { seed: 1 });
});
