package graph

import (
	"path"
	"slices"
	"strings"
)

// Declaration is a function, type or the like at the top of a file, or a member of one.
type Declaration struct {
	Name string          `json:"symbol"`
	Kind DeclarationKind `json:"kind"`
	// Parent is the type or module that holds a member.
	Parent   string `json:"parent,omitempty"`
	Line     int    `json:"line"`
	Exported bool   `json:"exported"`
	// Signature is the declaration up to its body, on one line. Doc has no comment marks.
	// Both are cut if they are long.
	Signature string `json:"signature"`
	Doc       string `json:"doc,omitempty"`
}

// DeclarationKind says what is declared.
type DeclarationKind string

// The kinds of declaration. A struct or an alias is a Type; a trait or a protocol is an Interface.
const (
	Function  DeclarationKind = "function"
	Method    DeclarationKind = "method"
	Class     DeclarationKind = "class"
	Interface DeclarationKind = "interface"
	Type      DeclarationKind = "type"
	Enum      DeclarationKind = "enum"
	Constant  DeclarationKind = "constant"
	Variable  DeclarationKind = "variable"
	Module    DeclarationKind = "module"
	Component DeclarationKind = "component"
)

// IsComponent reports whether a file is a Vue, Svelte or Astro component.
func IsComponent(file string) bool {
	return slices.Contains([]string{".vue", ".svelte", ".astro"}, strings.ToLower(path.Ext(file)))
}
