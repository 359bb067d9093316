// Package backup copies the store and restores it, and erases records and sessions for good.
package backup
