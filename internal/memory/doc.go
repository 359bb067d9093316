// Package memory holds what people approve: remembering, proposing, deciding, editing and forgetting.
package memory
