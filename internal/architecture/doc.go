// Package architecture holds a project's code to its layering policy, and a change to its contract.
//
// The files under .agent-kernel/architecture, and the fingerprints of findings, are the npm tool's.
// Front ends start at Checker. Discover makes a Map, and Check judges it.
// The hook needs only a Contract and a Policy.
//
// The files are checked by hand, since the hook reads them before an edit and takes about 5 ms in all.
// Linking santhosh-tekuri/jsonschema adds 8 ms of CPU time to its start,
// and google/jsonschema-go reports only one fault.
package architecture
