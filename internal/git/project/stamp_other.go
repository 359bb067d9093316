//go:build !(linux || darwin || freebsd || netbsd || windows)

package project

func stamp(string) string { return "" }
