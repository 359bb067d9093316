package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	smallLetters = "abcdefghijklmnopqrstuvwxyz"
	allLetters   = smallLetters + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	base62       = allLetters + "0123456789"
	base16       = "0123456789abcdef"
)

func drawFrom(source *rand.Rand, alphabet string, size int) string {
	drawn := make([]byte, size)
	for i := range drawn {
		drawn[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(drawn)
}

func signedToken(claims, key string) string {
	encode := base64.RawURLEncoding.EncodeToString
	content := encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(claims))
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(content))
	return content + "." + encode(mac.Sum(nil))
}

func TestTheScanPassesWhatIsHarmlessAndFindsItsTwin(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	random := drawFrom(source, base62, 32)
	fill := strings.NewReplacer(
		"RANDOM", random,
		"HEX", drawFrom(source, base16, 32),
		"GOOGLE", "AIza"+drawFrom(source, base62, 35),
		"SEALED", base64.StdEncoding.EncodeToString([]byte("\x02\x00"+drawFrom(source, base62, 540))),
	).Replace

	for _, c := range []struct{ harmless, live string }{
		{`dsn: "https://HEX@o1.ingest.sentry.io/34"`, `dsn: "https://HEX:RANDOM@o1.ingest.sentry.io/34"`},
		{`os.getenv("SECRET_KEY", "dummy-RANDOM")`, `os.getenv("SECRET_KEY", "RANDOM")`},
		{`process.env.NEXT_PUBLIC_API_TOKEN || "RANDOM"`, `process.env.JWT_SECRET || "RANDOM"`},
		{`"System, PublicKeyToken=b77a5c561934e089"`, `process.env["API_TOKEN"] ?? 'RANDOM'`},
		{`token = "0xHEX9a7c41e3"`, `token = "0xHEXHEX"`},
		{`https://HEX@errors.internal:9000/7`, `https://HEX@git.internal/team/app.git`},
		{`{apiKey: "GOOGLE", authDomain: "a.firebaseapp.com"}`, `{authDomain: "a"}; new GenAI({apiKey: "GOOGLE"})`},
		{"FIREBASE_API_KEY=GOOGLE\n", "FIREBASE_AUTH_DOMAIN=a\nNEXT_PUBLIC_GEMINI_KEY=GOOGLE\n"},
		{`"api_key": [{"current_key": "GOOGLE"}]`, `"api_key": "GOOGLE"`},
		{"<key>API_KEY</key>\n<string>GOOGLE</string>\n<key>GCM_SENDER_ID</key>", "<key>API_KEY</key>\n<string>GOOGLE</string>"},
		{`android:name="com.google.android.geo.API_KEY" android:value="GOOGLE"`, `android:name="AI" android:value="GOOGLE"`},
		{`https://maps.googleapis.com/maps/api/js?key=GOOGLE`, `https://generativelanguage.googleapis.com/v1?key=GOOGLE`},
		{`api_key = "pk_live_RANDOM"`, `api_key = "pk_live_RANDOM,sk_live_RANDOM"`},
		{"NEXT_PUBLIC_CHAT_TOKEN=RANDOM\n", "NEXT_PUBLIC_CLIENT_SECRET=RANDOM\n"},
		{"PUBLIC_CHAT_TOKEN=RANDOM\n", "PUBLIC_CHAT_TOKEN=ghp_RANDOM\n"},
		{`algolia: {apiKey: "HEX", indexName: "docs"}`, `algolia: {apiKey: "HEX", indexName: "docs", queries}`},
		{`https://firebasestorage.googleapis.com/v0/b/a/o/b?alt=media&token=HEX`, `https://ci.internal/run?a=b&token=HEX`},
		{`"hashed_secret": "HEX"`, `"hash_secret": "HEX"`},
		{`encrypted_password: "RANDOM"`, `encrypted_disk_password: "RANDOM"`},
		{`password: "$2b$12$RANDOM"`, `password: "$2RANDOM"`},
		{`password: "$$apr1$$a1$$RANDOM"`, `password: "$1$RANDOM"`},
		{`"password": "pbkdf2_sha256$600000$RANDOM$HEX"`, `"password": "RANDOM$HEX"`},
		{`"signature": "RANDOM"`, `https://a.blob.core.windows.net/b?sv=1&sig=RANDOM`},
		{`"password": "ENC[AES256_GCM,data:RANDOM,type:str]"`, `"password": "ENCRANDOM"`},
		{"  password: SEALED\n", "  password: AgRANDOM\n"},
		{`API_KEY="encrypted:RANDOM"`, `API_KEY="RANDOM"`},
		{`secret := &ssv1alpha1.SealedSecret{}`, `secret := "RANDOM{}"`},
		{`"client_secret": "pi_1_secret_RANDOM"`, `"client_secret": "app_secret_RANDOM"`},
		{`"password": "\u041f\u0430\u0440\u043e\u043b\u044c"`, `"password": "RANDOM\u0026"`},
		{`fileKey = "uploads/RANDOM.png"`, `fileKey = "RANDOM.pngx"`},
		{"Bearer ya29.RANDOM...abc", "Bearer ya29.RANDOM"},
		{`"CSRFToken": "HEX"`, "CSRF_KEY=HEX\n"},
		{"# public key: age1RANDOM", "# private key: RANDOM"},
		{`token = "sample-RANDOM"`, `token = "test_RANDOM"`},
		{`token: "hbfvdkhjbvkdvdfjvbnkhjb"`, `password: "hbfvdkhjbvkdvdfjvbnkhjb"`}, // gitleaks:allow
		{"api-key: dGVzdC1hcGkta2V5Cg==\n", "api-key: " + base64.StdEncoding.EncodeToString([]byte(random)) + "\n"},
		{signedToken(`{"role":"anon"}`, random), signedToken(`{"role":"service_role"}`, random)},
		{signedToken(`{"exp":1500000000}`, random), signedToken(`{"exp":9500000000}`, random)},
		{signedToken(`{"sub":"1"}`, "your-256-bit-secret"), signedToken(`{"sub":"1"}`, random)},
		{"<private>a note</private>", "<private>ghp_RANDOM</private>"},
		{"Cookie: id=RANDOM", "Cookie: id=x-ghp_RANDOM"},
	} {
		if found := Credentials(fill(c.harmless)); len(found) > 0 {
			t.Errorf("%s: a false alarm, %v", c.harmless, found)
		}
		if len(Credentials(fill(c.live))) == 0 {
			t.Errorf("%s: missed", c.live)
		}
		if len(Find(fill(c.harmless))) == 0 {
			t.Errorf("%s: it passes the scan, but must still be removed before it is stored", c.harmless)
		}
	}
}

func TestNamesAndWordsAreNoRandomPasswords(t *testing.T) {
	for _, value := range []string{
		"defaultAdminPassword", "correcthorsebatterystaple", "XMLHttpRequestPasswordField", "TheSecretKeyObtainedFromR2",
		"mysupersecretpassword", "kmsDecryptedDbPassword", "jwt_hmac_pwd_cfg_key", "Passwortbestätigung",
		"AAAAAAAAAAAAAAAAAAAAAAAA",
	} {
		if found := Credentials(`password = "` + value + `"`); len(found) > 0 {
			t.Errorf("%s: a false alarm", value)
		}
	}
}

// With -v it prints the figures of docs/figures.md.
func TestPlantedPasswordsAreFound(t *testing.T) {
	const draws = 200
	places := []string{
		`password = "%s"`, "DB_PASSWORD=%s\n", "  password: %s\n", `{"password": "%s"}`, "password = %s\n",
		"postgres://app:%s@db/app", "mysql --password=%s", "<password>%s</password>",
	}

	for _, kind := range []struct {
		name, alphabet string
		size           int
		least          float64
	}{
		{"letters and digits", base62, 16, 0.98},
		{"letters and digits", base62, 32, 0.995},
		{"hex", base16, 32, 0.99},
		{"letters", allLetters, 16, 0.95},
		{"letters", allLetters, 32, 0.99},
		{"small letters", smallLetters, 16, 0.93},
		{"letters and signs", allLetters + "!*-_+^", 24, 0.93},
	} {
		source := rand.New(rand.NewPCG(3, 4))
		found := 0
		for _, place := range places {
			for range draws {
				found += min(1, len(Credentials(fmt.Sprintf(place, drawFrom(source, kind.alphabet, kind.size)))))
			}
		}

		share := float64(found) / float64(draws*len(places))
		t.Logf("%d %s: %.1f%%", kind.size, kind.name, 100*share)
		if share < kind.least {
			t.Errorf("%d %s: found %.3f, want at least %.3f", kind.size, kind.name, share, kind.least)
		}
	}
}
