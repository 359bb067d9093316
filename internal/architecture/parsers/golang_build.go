package parsers

import (
	"go/ast"
	"go/build/constraint"
	"slices"
	"strings"
)

// buildRules returns a file's go:build line, or else its older +build lines.
func buildRules(file *ast.File) (rules []constraint.Expr) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() > file.Package {
				return rules
			}
			if rule, err := constraint.Parse(comment.Text); err == nil && constraint.IsGoBuild(comment.Text) {
				return []constraint.Expr{rule}
			} else if err == nil {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// failsPlainBuild judges by one fixed platform, so that a laptop and CI agree.
func failsPlainBuild(rule constraint.Expr) bool {
	return !rule.Eval(func(tag string) bool {
		return strings.HasPrefix(tag, "go1.") ||
			slices.Contains([]string{"linux", "unix", "amd64", "amd64.v1", "gc", "cgo"}, tag)
	})
}

// neverBuilt reports whether a rule needs a tag that by custom no build sets: that of scripts, or of a list of tools
// to pin.
func neverBuilt(rule constraint.Expr) bool {
	switch r := rule.(type) {
	case *constraint.TagExpr:
		return r.Tag == "ignore" || r.Tag == "tools"
	case *constraint.AndExpr:
		return neverBuilt(r.X) || neverBuilt(r.Y)
	case *constraint.OrExpr:
		return neverBuilt(r.X) && neverBuilt(r.Y)
	}
	return false
}
