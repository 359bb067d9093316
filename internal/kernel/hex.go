package kernel

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
)

// Digest returns the SHA-256 of a text, in hexadecimal.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// RandomHex returns some random bytes, in hexadecimal.
func RandomHex(bytes int) string {
	random := make([]byte, bytes)
	rand.Read(random)
	return hex.EncodeToString(random)
}
