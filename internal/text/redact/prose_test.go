package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// In these lines § is the secret.
func TestPasswordsToldInASentence(t *testing.T) {
	sentences := []string{
		"Log in to staging, my password is §", "My password is §.", "the password is §, then deploy",
		"THE PASSWORD IS §",
		"the password for the staging database is § and the user is app", "the admin password is: §",
		"our db pass is §",
		"my password's §", "the passphrase is now §", `the password is "§"`, "the password is `§`",
		"the password is “§”",
		"the password is **§**", "the root password was §", "I changed the password to §", "the password is set to §",
		"log in as admin with password § please", "the password for root: §", "the password is:\n§", "(my pw is §)",
		"the password should be §", "the password I use is §", `{"prompt":"my password is §\nthanks"}`,
		"DB_PASSWORD is §",
		"the password to the vault is §", "my API key is §", "my token is §", "my password is\n§",
		"the password is \r\n\r\n§",
	}
	for _, sentence := range sentences {
		for _, password := range []string{
			"Hunter2" + "Blue9!",
			"hunter2",
			"p@ss&w0rd;x",
			"Tr0ub4" + "dor&3",
			"contraseña7",
		} {
			checkText(t, strings.Replace(sentence, "§", password, 1), strings.Replace(sentence, "§", SecretMarker, 1))
		}
	}

	for sentence, secret := range map[string]string{
		"my password is §":                     "swordfish",
		"my wifi password is §, thanks":        "correct-horse-battery",
		`the passphrase is "§"`:                "purple horse battery staple",
		"my password is § and the user is app": "correct horse battery staple",
		"The passphrase is §. Go on.":          "the quick brown fox",
		"my password is\n§\nlog in":            "purple monkey",
		"my PIN is §":                          "4821",
		"the token for staging is §":           fake(alnum, 32),
		"the client secret is §":               fake(alnum, 400),
		"use the API key § for now":            fake(alnum, 32),
	} {
		checkText(t, strings.Replace(sentence, "§", secret, 1), strings.Replace(sentence, "§", SecretMarker, 1))
	}
}

func TestSentencesAboutPasswordsSurvive(t *testing.T) {
	for _, text := range []string{
		"my password is 12 characters long", "my password is the same as last year",
		"my password is correct but login fails",
		"my password is in Bitwarden team folder", "my password is getting rejected again",
		"the password is required", "Error: password is incorrect.", "my password is wrong", "my password is expired!",
		"my password is not working", "my password is stored in the vault", "my password is in 1Password",
		"the password is too short",
		"the password is 12 characters long", "the password is base64-encoded", "the password is SHA-256 hashed",
		"the password is 32-bytes",
		"the password is $DB_PASSWORD", "the password is DB_PASSWORD_2", "the password is `os.Getenv(name)`",
		"the password is <your-password>",
		"the password is `hashedPassword`", `the password is "required"`, "pass the password to bcrypt",
		"send the password to auth0",
		"move the password to config2.yaml", "password reset is v2-only", "the password field is input2",
		"password authentication failed",
		"the second pass is 3x-slower", "pwd is /home/app2", "the token is expired", "the key is user_id2",
		"my key is missing",
		"the next token is " + fake(alnum, 20), "the cache key is " + fake(alnum, 32), "the secret is out",
		"our password is case-sensitive.",
		"Enter password for user1:", "what my password is", "tests for the password validator are in auth2_test.go", "password (min8)", `type the password \u2192 submit`,
	} {
		checkText(t, text, text)
	}
}

func TestToldAndPipedSecretsInAnyMixture(t *testing.T) {
	pieces := []string{"my ", "password ", "is ", "is:", "to ", "for ", "token ", "Abc123!x ", "word", "echo ",
		"printf ", "| ", "sudo -S ",
		"login ", "<<< ", "<<E\n", "\nE\n", "\n", `"`, "'", `\`, "$(", ")", "“", "”", "**", ". ", "chpasswd ", "a:"}
	random := rand.New(rand.NewPCG(7, 7))

	for range 20_000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkInvariants(t, text.String())
	}
}
