// Package ingest imports the npm tool's JSON: a store folder, a bundle or one file of records. Start at Import.
//
// It also holds what that import shares with package foreign, which imports the stores of other memory tools:
// taking turns with other writers (TakeTurns), asking what the store knows of an id (IsHeld, WasForgotten) and
// counting outcomes (Tally). Package transcript reads agents' logs.
package ingest
