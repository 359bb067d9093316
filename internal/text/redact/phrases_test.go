package redact_test

import (
	"strings"
	"testing"

	"agent-kernel/internal/text/redact"
)

func TestSecretsInColourAndInPhrases(t *testing.T) {
	const secret = "Xk7qLm2Zp9w"

	token := "ghp_" + strings.Repeat(secret, 4)
	for _, text := range []string{
		"DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=" + secret + "\n",
		"{ password: \x1b[32m'" + secret + "'\x1b[39m }",
		"\x1b[1m" + token[:2] + "\x1b(B\x1b[m" + token[2:] + "\x1b",
		"root:" + secret + "@tcp(localhost:3306)/db",
		"CREATE USER a WITH PASSWORD '" + secret + "';",
		"ALTER USER 'a'@'%' IDENTIFIED BY '" + secret + "'",
		"aws configure set aws_secret_access_key " + secret + "/" + secret,
		"machine example.com login me password " + secret,
	} {
		if clean, _ := redact.Text(text); strings.Contains(clean, secret) {
			t.Errorf("kept: %q", clean)
		}
	}

	if clean, _ := redact.JSON([]byte(`{"` + token + `":1}`)); string(clean) != `{"[REDACTED_SECRET]":1}` {
		t.Errorf("kept as a key: %s", clean)
	}

	for _, text := range []string{"\x1b[31mthe password field\x1b[0m", "%s:%s@tcp(%s)/db", "root@tcp(db)/x",
		"reset the password today",
		"CREATE USER a WITH PASSWORD '$PASSWORD'", "set aws_secret_access_key in the file"} {
		if clean, _ := redact.Text(text); clean != text {
			t.Errorf("changed: %q", clean)
		}
	}
}
