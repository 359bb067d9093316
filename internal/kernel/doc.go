// Package kernel is the small core that every feature builds on: the open store, the current project and agent,
// transactions that remove secrets, and the upkeep of the search index. It holds no use case of a feature.
package kernel
