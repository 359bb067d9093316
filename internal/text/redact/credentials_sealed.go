package redact

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
)

// isSealed reports whether a random value is a hash, a signature or ciphertext, from which no secret can be read.
func (c candidate) isSealed() bool {
	rest, last := cutLastWord(c.name())
	_, adjective := cutLastWord(rest)
	// In a URL's query a signature is what lets its holder in.
	isSignature := listed(last, " sig signature ") && !strings.ContainsAny(c.urlBefore(), "?&;")

	return isSignature || listed(adjective, " hashed encrypted crypted ") || isHash(c.value) || isCiphertext(c.value)
}

// isHash knows the forms in which crypt, Django, Werkzeug, LDAP, Spring and PostgreSQL keep passwords, and digests
// that name their algorithm.
func isHash(value string) bool {
	// Compose files double a dollar sign, and shell scripts escape it.
	value = strings.NewReplacer("$$", "$", `\$`, "$").Replace(clip(value, 0))
	if scheme, rest, ok := strings.Cut(strings.TrimPrefix(value, "$"), "$"); ok && value[0] == '$' {
		return listed(scheme, " 2 2a 2b 2x 2y p h s argon2i argon2d argon2id scrypt ") ||
			strings.HasPrefix(scheme, "pbkdf2") ||
			(listed(scheme, " 1 5 6 7 y gy apr1 sha1 ") && strings.Contains(rest, "$"))
	}

	return hasAnyPrefix(strings.ToLower(value),
		"pbkdf2_", "pbkdf2:", "scrypt:", "scrypt$", "argon2$", "bcrypt$", "bcrypt_sha256$", "scram-sha-256$",
		"{sha}", "{ssha}", "{ssha256}", "{ssha512}", "{crypt}", "{bcrypt}", "{argon2}", "{pbkdf2}",
		"sha1$", "sha1:", "sha1-", "sha256:", "sha256-", "sha384-", "sha512:", "sha512-")
}

// isCiphertext knows what tools write in order that a secret can be committed.
func isCiphertext(value string) bool {
	return isSealedSecret(value) || hasAnyPrefix(value,
		"ENC[",           // sops, eyaml
		"ENC(",           // Jasypt
		"EJ[1:",          // ejson
		"{cipher}",       // Spring Cloud Config
		"{AQAAAB",        // Jenkins
		"encrypted:",     // dotenvx
		"vault:v",        // Vault's transit engine
		"$ANSIBLE_VAULT", // Ansible
		"U2FsdGVkX1",     // openssl enc
		"AQICAH",         // AWS KMS
		"AQECAH",         // AWS KMS
		"YWdlLWVuY3J5cH", // age
	)
}

// isSealedSecret knows the output of kubeseal: the size of an RSA block, that block, and the sealed text.
func isSealedSecret(value string) bool {
	const tagSize = 16

	data, err := base64.StdEncoding.DecodeString(value)
	if err != nil || len(data) < 2 {
		return false
	}
	block := int(binary.BigEndian.Uint16(data))
	return (block == 256 || block == 384 || block == 512) && len(data) >= 2+block+tagSize
}
