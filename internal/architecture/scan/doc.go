// Package scan reads the import graph of a project from its source text, and never runs its code.
//
// Start at Scan. The grammars are in the parsers package, which only a main package may import.
//
// Some imports have no single obvious target:
//
//   - An import of an unbuilt workspace package leads to its source, found by the workspace's paths, by outDir, or
//     by reading dist as src. Where code and a .d.ts file both answer, the edge goes to the code.
//   - @/, ~/, ~~/, @@/, $lib, #shared and #server need no configuration. Literal paths under alias in
//     svelte.config, nuxt.config, astro.config and vite.config are followed. What SvelteKit and Nuxt supply, such
//     as $app/state and #imports, counts as standard library.
//   - Go and Swift import whole folders. The edge goes to one file that stands for the folder.
//   - An item that is taken from a facade, such as index.ts, __init__.py or lib.rs, is an edge to the facade.
//   - A wildcard import in Java, Kotlin or C# is an edge to each file whose type is named in the importing one. A
//     variable of the same name counts too.
//
// The grammars date from 2024 and fail on some valid code, so their failure is never called a syntax error. The
// scan then sets strings and comments aside, parses each import by itself, and takes the top-level declarations
// from their lines. Such a file may lack methods and doc comments, and an import(), a require or a Python import in
// the part that failed may lack its kind or, if it is not written plainly, be missed.
//
// Parsed files are cached by a hash of their content, so a scan after an edit parses only that file. Resolution is
// redone each time, so a changed tsconfig or a moved file takes effect at once. A damaged cache costs only time.
package scan
