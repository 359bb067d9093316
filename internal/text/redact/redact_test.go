package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// fake makes n seeded random characters of a set, so that no token is committed.
func fake(set charset, n int) string {
	random := rand.New(rand.NewPCG(uint64(set), uint64(n)))
	var out []byte
	for len(out) < n {
		if c := byte(random.IntN(128)); (set &^ (dot | equals)).has(c) {
			out = append(out, c)
		}
	}
	return string(out)
}

func fakeJWT() string {
	return "ey" + "J" + fake(alnum, 33) + ".ey" + fake(alnum, 60) + "." + fake(alnum, 43)
}

// checkText compares Text's result with want, and checks what holds for any input.
func checkText(t *testing.T, text, want string) {
	t.Helper()
	if got := checkInvariants(t, text); got != want {
		t.Errorf("Text(%q)\n got %q\nwant %q", text, got, want)
	}
}

func checkInvariants(t *testing.T, text string) string {
	t.Helper()
	got, found := Text(text)
	end := 0

	for _, f := range found {
		if f.Rule == "" || f.Start < end || f.End <= f.Start || f.End > len(text) {
			t.Fatalf("Text(%q) has bad findings %v", text, found)
		}
		end = f.End
	}

	if again, _ := Text(got); again != got {
		t.Fatalf("Text(%q) = %q, but a second run gives %q", text, got, again)
	}
	return got
}

func TestEveryFormatIsFoundInAnySurroundings(t *testing.T) {
	for _, f := range &formats {
		body := fake(f.body&alnum, f.min)
		switch f.rule {
		case "jwt":
			body = fakeJWT()[3:]
		case "sendgrid-key":
			body = fake(alnum, 22) + "." + fake(alnum, 43)
		}

		token := f.prefix + body
		want := SecretMarker
		if f.public {
			want = f.prefix + want
		}
		for _, around := range []string{"§", "use §.", `("§")`, `a\n§\n`, "\x1b[31m§\x1b[0m", "x%3D§&y", "密钥§。"} {
			checkText(t, strings.Replace(around, "§", token, 1), strings.Replace(around, "§", want, 1))
		}
		if found := Find("TOKEN=" + token); len(found) != 1 || (found[0].Rule != f.rule && !f.public) {
			t.Errorf("a %s in an assignment was found as %v", f.rule, found)
		}

		checkText(t, f.prefix+body[:3], f.prefix+body[:3])
	}
}

// In these lines § is the secret.
func TestSecretsKnownByPosition(t *testing.T) {
	anySecret := []string{
		"DB_PASSWORD=§", "export API_KEY=§ && run", "PGPASSWORD=§ psql", "SMTP_PASS=§\r\n", "API_KEY_2=§",
		"TOKEN_PROD='§'",
		"password: §", "  client_secret: \"§\" # note", "password = §", "spring.datasource.password=§",
		"**Password:** §",
		`{"password":"§","user":"ann"}`, `{\"apiKey\": \"§\"}`, `'secret' => '§',`, `token := "§"`, `SECRET_KEY = b"§"`,
		`const apiKey: string = "§";`, `os.environ["API_KEY"] = "§"`, `connect(user="a", password="§")`,
		`password = """§"""`,
		`var password string = "§"`, `os.Setenv("API_TOKEN", "§")`, "ENV API_TOKEN §", `"password": "§`,
		"GET /v1?access_token=§&page=2", "Server=db;Password=§;Pooling=true", "//registry.example/:_authToken=§",
		"<password>§</password>",
		"- name: DB_PASSWORD\n  value: §", "the password: § did not work.", "X-Api-Key: §", `a\npassword=§\nb`,
		"${DB_PASSWORD:-§}",
		"postgres://app:§@db:5432/app", "redis://:§@cache", `https:\/\/a:§@host`,
		"https://x-access-token:§@example.com/a/b.git",
		"Authorization: Bearer §", `-H "authorization: Basic §"`, `{"Authorization": "token §"}`,
		"Cookie: theme=dark; sessionid=§; a=b",
		"login --password § --verbose", "run --token=§", "run --api-key '§'", `["--token", "§"]`,
		"curl -u ann:§ https://example.com", "curl -s \\\n  --user 'ann:§' x", "mysql -u root -p§ app",
		"sshpass -p § ssh -p 22 host",
	}

	for _, secret := range []string{
		"hunter2",
		"Tr0ub4dor!3",
		fake(alnum, 40),
		fake(digit|lowerHex, 32),
		fake(base64URL, 700),
	} {
		for _, line := range anySecret {
			if (len(secret) > window && strings.ContainsAny(line, "<$")) ||
				(strings.Contains(secret, "!") &&
					(containsFold(line, "authorization") || containsFold(line, "cookie"))) {
				continue
			}
			checkText(t, strings.Replace(line, "§", secret, 1), strings.Replace(line, "§", SecretMarker, 1))
		}
	}

	for _, c := range [][2]string{
		{"POSTGRES_PASSWORD: §", "postgres"},
		{"db:\n  password: §\n", "swordfish"},
		{"password=§ ", "swordfish"},
		{"  password: §\n  port: 1", "mySecretWord"},
		{"export DB_PASSWORD=§ ", "my.word"},
		{"password: §", "winter.is2024"},
		{"with api_key = § today", fake(lower, 24)},
		{`password = "§"`, "correct horse battery staple"},
		{`password = "§"`, `a\"b1`},
		{"PASSWORD=§", "$up3r;S3cret&x"},
		{"PASSWORD=§", "pässwörd"},
		{"UID=ann;PWD=§;", "swordfish"},
		{"[![b](https://a.example/b.svg?token=§)](https://a.example)", "hunter2"},
		{"PASSWORD=§\n", "k(9<Zq]2>x)"},
		{"mysql://root:§@db/app", "p@ss#w/rd"},
		{"https://§@example.com/a.git", fake(hex, 40)},
		{"curl -u §: https://example.com", fake(alnum, 30)},
		{"aws_secret_access_key = §", "/" + fake(base64Std, 39)},
		{"AccountName=a;AccountKey=§;EndpointSuffix=b", fake(base64Std, 86) + "=="},
		{"https://a.example/b?sv=2024&sig=§&se=1", fake(alnum, 40) + "%3D"},
		{"MAPS_KEY=§", fake(digit|lowerHex, 32)},
		{"api_key: §", "3f2b8c1e-9d4a-4c7b-8e21-5a6f0b9c3d7e"},
		{"sent Bearer § twice", fake(alnum, 30)},
		{"client § expired", fake(alnum, 3) + "8Q" + "~" + fake(alnum, 34)},
		{"POST /bot123456789:§/send", "AA" + fake(alnum, 33)},
	} {
		checkText(t, strings.Replace(c[0], "§", c[1], 1), strings.Replace(c[0], "§", SecretMarker, 1))
	}
}

func TestOrdinaryTextSurvives(t *testing.T) {
	sha := fake(digit|lowerHex, 40)
	uuid := "3f2b8c1e-9d4a-4c7b-8e21-5a6f0b9c3d7e"
	for _, text := range []string{
		"", "commit " + sha, "image@sha256:" + fake(digit|lowerHex, 64), "id: " + uuid, `"key": "` + uuid + `"`,
		"cache_key=" + sha, "key: " + sha,
		`"integrity": "sha512-` + fake(base64Std, 86) +
			`=="`, `"sessionId": "session_20260101120000_a1b2c3"`, "signature=" + sha,
		`password = os.getenv("X")`, `token = os.environ["TOKEN"]`, "apiKey: process.env.API_KEY,",
		"self.password = password",
		"login(password=password, token=user_token)", "password = hashed_password", "const token = await getToken();",
		"secret: config.jwt2.secret",
		"{\n  password: hashedPassword\n}", "TOKEN: code=82", "SET_TOKEN = 0x0080", `append(env, "TOKEN="+t1)`,
		"PWD=dir", `"https://u:%[1]s@host"`,
		`Token: "#d8dee9"`, "password = base64.b16encode(raw8)", "token: string", "  password: string;",
		"  token: Token", "password: Option<String>", "secret: Uint8Array", "password: str = None",
		`if password == "abc123":`, `input("Password: ") + ask("x")`, `"token=" + t + "&a"`,
		`printf("password=%s\n", p)`, `f"token={token}"`,
		"PASSWORD=$DB_PASSWORD", "token: ${{ secrets.X }}", `API_KEY="${API_KEY}"`, "API_KEY=<your-key>",
		"API_KEY=your_api_key_here", "TOKEN=$(cat f)",
		"SECRET=%SECRET%", "password: ********", "API_KEY=sk-...", "PASSWORD= make test", "${TOKEN:?missing}",
		`password: ""`, "password: required",
		"max_tokens=4096", "token_count = 123456789", `tokenizer = "o200k_base"`, "next_page_token=" + fake(alnum, 30), `token = "identifier"`,
		"the password: must be long", "Unexpected token: <", "Invalid token: expired", "--- PASS: TestLogin2 (0.01s)", "PWD=/home/ann/app2",
		"cat: /etc/passwd: No such file", "token.go:12:3: undefined", `"password": "Password is required"`, "id-token: write", "password_file=/run/a1",
		`sk-[A-Za-z0-9]{20,}`, `OPENAI_API_KEY\s*=\s*["'][^"']+["']`, `ghp_[A-Za-z0-9_]{20,}`, `AIza[0-9A-Za-z\-_]{35}`, `password=[^&]+`, `token=\S+`,
		"sk-learn-0-24-upgrade-notes-for-users", "task-" + fake(alnum, 30), "npm_config_registry", "hf_hub_download", "xoxb-your-bot-token",
		"https://example.com:8080/@ann", "ssh://git@example.com:22/a.git", "postgres://user:password@host", "postgres://u:${PW}@host", "http://[::1]:80/a@b",
		"Authorization: Bearer $TOKEN", "Authorization: Bearer <token>", "Authorization: Bearer YOUR_TOKEN", "Authorization: required for admins",
		"use the --token flag", "--password PASSWORD", "--password-stdin < f", "--no-password mydb2", "--secret id=npm,src=.npmrc", "--token $T",
		"docker run -u 1000:1000 img", "mysql -u root -p app", "mkdir -p a1/b2", "curl -u $USER:$PASS x", "ey" + "J" + fake(alnum, 80),
		`os.Setenv("API_TOKEN", value)`, `keys("API_TOKEN", "OTHER_TOKEN")`, `fields("password", "email")`,
	} {
		checkText(t, text, text)
		if allocs := testing.AllocsPerRun(1, func() { Text(text) }); allocs > 0 {
			t.Errorf("Text(%q) allocated %v times", text, allocs)
		}
	}
}

func TestPrivateSpans(t *testing.T) {
	for text, want := range map[string]string{
		"hi <private>plum</private>!":                          "hi §!",
		"a <PRIVATE>x\ny</Private > b <private>z</private>":    "a § b §",
		"a <private>x<private>y</private>z</private> b":        "a § b",
		`a <private why="tax">x</private> b`:                   "a § b",
		"a <private>never closed\nat all":                      "a §",
		"glued<private>never closed":                           "glued§",
		"a <private>x <private>y</private> z":                  "a §",
		"glued<Private>x</Private> b":                          "glued§ b",
		"a <private>Foo<Private> y</private> b":                "a § b",
		"Foo<Private> and <private>x</private> b":              "Foo<Private> and § b",
		"`a`<private>`b` c</private> d":                        "`a`§ d",
		"run `login <private>x</private>` now":                 "run `login §` now",
		"```\n<private>x\n```\nrest":                           "```\n§",
		"password=abc123<private>x y</private> b":              "password=" + SecretMarker + "§ b",
		"let k: PKey<Private> = f::<Private>(); more":          "",
		"wrap it in `<private>` and `</private>` tags, please": "",
		"type `ask <private> …` to hide it":                    "",
		"a stray </private>, your <private key>, <privateer>":  "",
	} {
		if want == "" {
			want = text
		}
		checkText(t, text, strings.ReplaceAll(want, "§", PrivateMarker))
	}
}

func TestPrivateKeys(t *testing.T) {
	lines := fake(base64Std, 64) + "\n" + fake(alnum, 64) + "\n" + fake(alnum, 10) + "=="
	for _, label := range []string{"PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"} {
		begin := "-----BEGIN " + label + "-----"
		end := "-----END " + label + "-----"
		for _, key := range []string{
			begin + "\n" + lines + "\n" + end,
			begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n" + lines + "\n" + end,
			begin + "\nVersion: 2\n\n" + lines,
			begin + "\n" + lines,
			lines + "\n" + end,
		} {
			for _, lineBreak := range []string{"\n", "\r\n", `\n`, "\n    "} {
				checkText(t, "key \""+strings.ReplaceAll(key, "\n", lineBreak)+"\"\nThen go on.",
					"key \""+SecretMarker+"\"\nThen go on.")
			}
		}

		for _, mention := range []string{
			begin,
			"from " + begin + " to " + end,
			begin + "\n...\n" + end,
			begin + `[\s\S]+?` + end,
		} {
			checkText(t, mention, mention)
		}
		certificate := "-----BEGIN CERTIFICATE-----\n" + lines + "\n-----END CERTIFICATE-----"
		checkText(t, "KEY="+begin+"\n"+lines+"\n"+end+"\n"+certificate, "KEY="+SecretMarker+"\n"+certificate)
	}
}

// fragments are pieces of the syntax that the scanner knows, to be joined at random.
func fragments() []string {
	return []string{
		"password", "API_KEY", "token", "key", "value", "name", "Authorization", "Cookie", "Bearer ", "curl ", "-u",
		"mysql ", "-p", "--", "ENV ",
		"=", ":", " ", " ", "\n", "\"", "'", "`", "\\", "\\n", "&", ";", ",", ".", "(", ")", "[", "]", "${", "}", "<",
		">", "/", "@", "://", "é", "世",
		"<private>", "</private>", "<Private>", "-----BEGIN ", "-----END ", "PRIVATE KEY-----", SecretMarker,
		PrivateMarker,
		"sk-", "AKIA", "Q~", "hunter2", "a", fake(upper|digit, 16), fake(alnum, 44), fakeJWT(),
	}
}

func randomText(random *rand.Rand, from []string) string {
	var text strings.Builder
	for range random.IntN(16) {
		text.WriteString(from[random.IntN(len(from))])
	}
	return text.String()
}

func TestRedactingTwiceChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	from := fragments()
	for range 100_000 {
		checkInvariants(t, randomText(random, from))
	}
}

func FuzzText(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	from := fragments()
	for range 50 {
		f.Add(randomText(random, from))
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkInvariants(t, text)
		checkAsJSON(t, text)
	})
}

func BenchmarkText(b *testing.B) {
	for name, unit := range map[string]string{
		"prose":       "The build failed after the upgrade, so we pinned the driver: see the notes in docs/set-up.md for why.\n",
		"code":        "\tif err := run(ctx, \"--verbose\", opts.Token); err != nil {\n\t\treturn Result{Code: 1}, err\n\t}\n",
		"secrets":     "password=hunter2 ",
		"near misses": "token=$a-sk-a://<private ",
	} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(unit, 1<<20/len(unit))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Text(text)
			}
		})
	}
}
