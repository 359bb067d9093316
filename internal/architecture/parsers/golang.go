package parsers

import (
	"cmp"
	"errors"
	"go/ast"
	goparser "go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/scan"
)

type goFile struct {
	scan.Source
	text   []byte
	places *token.File
}

func parseGo(text []byte) scan.Source {
	set := token.NewFileSet()
	parsed, err := goparser.ParseFile(set, "", text,
		goparser.ParseComments|goparser.SkipObjectResolution|goparser.AllErrors)
	f := goFile{text: text, places: set.File(parsed.FileStart)}
	if faults := (scanner.ErrorList{}); errors.As(err, &faults) {
		f.Fault = "syntax error: " + oneLine(faults[0].Msg, maxSignature)
		f.FaultLine = f.places.PositionFor(f.places.Pos(faults[0].Pos.Offset), false).Line
	}

	var kind scan.Kind
	if rules := buildRules(parsed); slices.ContainsFunc(rules, failsPlainBuild) {
		kind = scan.Conditional
		f.NotBuilt = slices.ContainsFunc(rules, neverBuilt)
	}

	for _, spec := range parsed.Imports {
		if name, err := strconv.Unquote(spec.Path.Value); err == nil && name != "" {
			f.Imports = append(f.Imports, scan.Import{Specifier: name, Line: f.line(spec.Path), Kind: kind})
		}
	}

	for _, declaration := range parsed.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			f.function(d)
		case *ast.GenDecl:
			f.group(d)
		}
	}
	return f.Source
}

// line ignores //line comments, which name places in other files.
func (f *goFile) line(n ast.Node) int { return f.places.PositionFor(n.Pos(), false).Line }

func (f *goFile) between(from, to token.Pos) string {
	start := f.places.Offset(from)
	return oneLine(f.text[start:max(start, f.places.Offset(to))], maxSignature)
}

func (f *goFile) declare(name *ast.Ident, kind graph.DeclarationKind, parent, signature string, doc *ast.CommentGroup) {
	if name.Name != "_" {
		f.Symbols = append(f.Symbols, graph.Declaration{
			Name: name.Name, Kind: kind, Parent: parent, Line: f.line(name), Exported: name.IsExported(),
			Signature: signature, Doc: oneLine(doc.Text(), maxDoc),
		})
	}
}

func (f *goFile) function(d *ast.FuncDecl) {
	kind := graph.Function
	receiver := ""
	if d.Recv.NumFields() > 0 {
		kind = graph.Method
		for n := range ast.Preorder(d.Recv.List[0].Type) {
			if name, ok := n.(*ast.Ident); ok {
				receiver = name.Name
				break
			}
		}
	}

	f.declare(d.Name, kind, receiver, f.between(d.Pos(), d.Type.End()), d.Doc)
}

func (f *goFile) group(d *ast.GenDecl) {
	for _, spec := range d.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			kind := graph.Type
			end := s.End()
			switch t := s.Type.(type) {
			case *ast.InterfaceType:
				kind = graph.Interface
				end = t.Methods.Opening
			case *ast.StructType:
				end = t.Fields.Opening
			}
			f.declare(s.Name, kind, "", "type "+f.between(s.Pos(), end), cmp.Or(s.Doc, d.Doc, s.Comment))
		case *ast.ValueSpec:
			kind := graph.Variable
			if d.Tok == token.CONST {
				kind = graph.Constant
			}

			// A value is left out: it may be long, or a secret.
			for _, name := range s.Names {
				signature := d.Tok.String() + " " + name.Name
				if s.Type != nil {
					signature += " " + f.between(s.Type.Pos(), s.Type.End())
				}
				f.declare(name, kind, "", signature, cmp.Or(s.Doc, s.Comment, d.Doc))
			}
		}
	}
}
