// Package ingest imports the npm tool's JSON: a store folder, a bundle or one file of records. Start at Import.
//
// It also holds what that import shares with package foreign, which imports the stores of other memory tools:
// taking turns with other writers (TakeTurns), asking what the store knows of an id (IsHeld, WasForgotten) and
// counting outcomes (Tally). Package transcript reads agents' logs.
//
// # Loose input
//
//   - A byte-order mark, UTF-16 with one, CRLF, blank lines, // and /* */ comments, trailing commas: Read as usual.
//   - A wrapper such as {"items": […]}, an object of records, or JSON Lines, in place of a list: Read as the list.
//   - Keys and known values in another case (created_at, Critical), numbers as strings, "a, b" for a list:
//     Understood.
//   - Dates in ISO 8601 or RFC 1123 form, in words, or as Unix time: Understood; UTC if there is no zone.
//   - An ambiguous date (01/02/2026), or a value of the wrong type: Kept for export but not used, with a warning.
//   - Unknown fields, types, levels and scopes; long texts; repeated fingerprints: Kept, with a warning. An unknown
//     scope counts as global.
//   - Half a surrogate pair: Becomes U+FFFD, with a warning.
//   - Two different records with one id: Both are kept; the later gets a suffix, and is exported with its own id.
//   - No id: The key or file name, or else an id made from the content.
//   - A projectId that the store does not know: Kept for export; the record is bound to no project.
//   - Secrets and <private> spans: Removed and counted. The source files still have them.
//   - Other encodings, # comments, single quotes, NaN, a repeated key, merge markers: An error that names the
//     cause.
//
// A source seen for the first time updates a record only if its updatedAt is later and the record has not been
// edited here. Any other difference, beyond times and bookkeeping, is a conflict.
//
// # Other writers
//
// An import is one transaction while nobody else writes. When another writer waits, the import lets go, checks all
// its input, and starts again in batches, letting others in five times a second. A dry run moves to a copy of the
// store instead, and a sync takes in new records in such batches. Only import --replace, and a sync's changes to
// records that both sides had, keep the lock throughout. Imports run one at a time.
package ingest
