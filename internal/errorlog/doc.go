// Package errorlog reads the output of failed commands and decides whether two logs show the same failure.
package errorlog
