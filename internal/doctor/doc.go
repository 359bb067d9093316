// Package doctor checks the store, the agents' settings and a project's files, and mends what it can.
package doctor
