// Command importgraph prints the import graph of a folder as JSON, for comparing it with another tool's.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"

	"agent-kernel/internal/architecture/parsers"
	"agent-kernel/internal/architecture/scan"
)

func main() {
	parsers.ServeIfWorker()
	log.SetFlags(0)
	cache := flag.String("cache", "", "keep parsed files in this `file`")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: importgraph [-cache FILE] FOLDER")
	}

	graph, err := scan.Scan(context.Background(), scan.Options{
		Root:      flag.Arg(0),
		Parser:    parsers.New(),
		Worker:    parsers.Worker,
		CacheFile: *cache,
	})
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(graph)
	}
	if err != nil {
		log.Fatal(err)
	}

	fmt.Fprintf(os.Stderr, "%d files (%d parsed), %d edges, %d external, %d unresolved, %d skipped, %d problems\n",
		len(graph.Nodes), graph.FilesParsed, len(graph.Edges), len(graph.ExternalImports),
		len(graph.Unresolved), len(graph.Skipped), len(graph.Problems))
}
