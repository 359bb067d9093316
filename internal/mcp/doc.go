// Package mcp serves the features' use cases to agents over the Model Context
// Protocol. Only a main package imports it, so that others do not link the SDK.
//
// To add a tool, add an entry to tools.
//
// An array also comes as structured content, under results, because Gemini CLI fails on a bare one.
//
// Records are saved under the client's own name if the agent registry knows it, and otherwise as mcp. A model may
// give another name, but not to pass for you or to escape a limit that you set with agent set.
//
//   - The store is opened for each call. So other processes' changes show at once, and a damaged store is an error
//     of that call, not a dead server.
//   - Calls are answered in the order they were sent, all of them even if the input has closed. Only a ping
//     overtakes a slow call.
//   - A cancelled call is dropped or stopped, and not answered. Batches are taken in the one protocol version that
//     has them, 2025-03-26.
//
// server/discover is refused, which makes clients fall back to initialize.
package mcp
