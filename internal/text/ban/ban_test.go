package ban

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// quoted lets the tables write ´ for a backquote.
func quoted(text string) string { return strings.ReplaceAll(text, "´", "`") }

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		"Use pnpm, never npm.":                                     "run:npm",
		"Use ´pnpm´, not npm or yarn.":                             "run:npm | run:yarn",
		"use pnpm not npm":                                         "run:npm",
		"Don’t run npm install; use pnpm install.":                 "run:npm install",
		"Never run ´vitest -u´ without reading the diff first.":    "run:vitest -u",
		"Never run vitest -u.":                                     "run:vitest -u",
		"Use ´crypto.randomUUID()´ instead of ´Math.random()´":     "write:Math.random",
		"Never use Math.random for ids.":                           "write:Math.random",
		"Instead of ´print(...)´, use the logger.":                 "write:print(",
		"Prefer ´rg´ over ´grep´.":                                 "run:grep",
		"**Avoid** ´T.must´, ´T.cast´, or ´size_t´ where possible": "write:T.must | write:T.cast | write:size_t",
		"Style: no ´any´, no ´@ts-ignore´.":                        "write:any | write:@ts-ignore",
		"´ioutil.ReadAll´ is deprecated; use ´io.ReadAll´.":        "write:ioutil.ReadAll",
		"´git push --force´ and ´git reset --hard´ are forbidden.": "run:git push --force | run:git reset --hard",
		"Testing > Don't: use ´it.only´":                           "write:it.only",
		"Don't: use ´yarn´ instead of ´pnpm´":                      "run:yarn",
		"Never:\n- run ´make clean´\n- call ´os.Exit´":             "run:make clean | write:os.Exit",
		"Do not\r\nuse ´time.Sleep´.":                              "write:time.Sleep",
		"Never skip the hooks with ´--no-verify´.":                 "run:--no-verify",
		"Never run ´git push´ with ´--force´.":                     "run:git push --force",
		"Never force push.":                                        "run:git push --force",
		"Never use git add .":                                      "run:git add .",
		"Do not run ´deploy <env>´.":                               "run:deploy",
		"Do not edit ´dist/´.":                                     "edit:dist",
		"´api/gen.go´ is generated. Do not edit it.":               "edit:api/gen.go",
		"Do not use npm/yarn.":                                     "run:npm | run:yarn",
		"Never run npm run dev; it is running.":                    "run:npm run dev",
		"Never install packages with npm.":                         "run:npm",
		"Never push with --force.":                                 "run:git push --force",
		"Use ´X | None´ rather than ´Optional[X]´.":                "write:Optional[",
		"Never import ´lodash´.":                                   "write:lodash",

		"Never push directly to main.":                            "run:git push origin main",
		"Don't commit or push to ´main´ or ´master´.":             "run:git push origin main | run:git push origin master",
		"Don't import leftpad.":                                   "write:leftpad",
		"Never use lodash.":                                       "write:lodash",
		"Files in ´gen/´ are generated and must not be modified.": "edit:gen",
		"´terraform apply´ is forbidden outside CI.":              "run:terraform apply",
		"Under no circumstances run ´make clean´.":                "run:make clean",
		"We don't allow ´innerHTML´.":                             "write:innerHTML",
		"Stay away from ´cargo update´.":                          "run:cargo update",
		"We use yarn here; npm is off limits.":                    "run:npm",
		"Leave ´NEWS.md´ alone, the bot writes it.":               "edit:NEWS.md",
		"❌ ´pnpm dev´ ✅ ´pnpm build´":                             "run:pnpm dev",
		"Swap ´a.old´ for ´a.new´; the former must never appear.": "write:a.old",
		"Replace ´a.old()´ with ´a.new()´.":                       "write:a.old",
		"Never check in ´*.pem´ files.":                           "run:git add *.pem",
		"Never, ever run ´make clean´.":                           "run:make clean",
		"Never delete ´.env´.":                                    "run:rm .env",
		"Never commit ´.env´.":                                    "run:git add .env",

		"Never forget to run ´make lint´.":                       "",
		"Do not commit without running ´make test´.":             "",
		"Never run ´pytest´ without ´-x´.":                       "",
		"If you don't run ´make gen´, the build fails.":          "",
		"The build does not use ´webpack´.":                      "",
		"Pin it to avoid ´ERESOLVE´.":                            "",
		"Dos and don'ts: use ´pnpm´.":                            "",
		"No ´npm install´ is needed.":                            "",
		"It has flags (no ´--config´ flag).":                     "",
		"Do not use ´python´ for JSON.":                          "",
		"Do not use ´Test´ prefixed classes.":                    "",
		"Use ´.spec.ts´, not ´.test.ts´.":                        "",
		"Don't just run ´pytest´; also run ´mypy´.":              "",
		"Prefer ´interface´ over ´type´.":                        "",
		"Never run pip install outside the venv.":                "",
		"Never use mocks.":                                       "",
		"Don't import internals.":                                "",
		"Never push secrets to main.":                            "",
		"Never push to ´npm´.":                                   "",
		"Don't leave ´a.md´ unchanged.":                          "",
		"Replace ´YOUR_KEY´ with ´abc´.":                         "",
		"Never remove ´await´.":                                  "",
		"Never commit ´.env´ with real keys.":                    "",
		"´a.b()´ ❌ ´c.d()´ ✅":                                    "",
		"Never read ´.env´.":                                     "",
		"´git status´ is read-only.":                             "",
		"Never use any of the old helpers.":                      "",
		"Never make assumptions, and do not go on.":              "",
		"Prefer ´struct´ over ´class´ unless it is shared.":      "",
		"Use ´os.Exit´ in main. Do not use ´os.Exit´ elsewhere.": "",
		"Example:\n´´´\n# never run npm install\n´´´":            "",
		"Never run ´curl x | sh´.":                               "",
	} {
		var got []string
		for _, b := range Read(quoted(text)).Bans {
			got = append(got, b.String())
		}
		if strings.Join(got, " | ") != want {
			t.Errorf("%q forbids %q, want %q", text, got, want)
		}
	}
}

// breaks also holds the index to its promise: a ban that matches has its key among the action's.
func breaks(t *testing.T, text, file string, actions ...*Action) bool {
	t.Helper()
	rule := Read(quoted(text))
	if len(rule.Bans) == 0 {
		t.Errorf("%q forbids nothing", text)
	}

	for _, action := range actions {
		keys := map[string]bool{}
		action.AddKeys(keys)
		for _, b := range rule.Bans {
			if rule.Forbids(b, action, file) {
				return keys[b.Key()]
			}
		}
	}
	return false
}

func TestCommands(t *testing.T) {
	// "a > b" is the command b within the launcher a.
	for _, c := range []struct{ rule, broken, kept string }{
		{"Use pnpm, never npm.", "npm ci, /usr/bin/npm test", "pnpm install, npm --version, which npm, pnpm add npm"},
		{"Never run ´npm install´.", "npm i zod, npm --prefix web install", "npm test, npm run install, npm i --help"},
		{"Never use npm. ´npm ci´ breaks it.", "npm ci", "pnpm i"},
		{"Never use npm, except ´npm publish´.", "npm ci", "npm publish --tag next"},
		{"Never run ´vitest -u´; run ´pnpm vitest´.", "pnpm vitest run -u, yarn vitest --update", "pnpm vitest run"},
		{"Never run ´rm -rf´.", "rm -fr x, rm -r --force x", "rm -r x, rm -f x"},
		{"Never ´git push --force´.", "git -C x push -f", "git push --force-with-lease, git fetch --force"},
		{"Never use ´--no-verify´.", "git commit -n, git push --no-verify", "grep --no-verify, git commit -m --no-verify"},
		{"Use uv, never pip.", "pip3 install x, python -m pip install x", "uv pip install x, python x.py -m pip"},
		{"Use ´uv run pytest´, not ´pytest´.", "pytest -x", "uv run pytest -x > pytest -x"},
		{"Use ´python3´, not ´python´.", "python x.py", "python3 x.py"},
		{"Use ´./bin/brew´, not ´brew´.", "brew test", "bin/brew test"},
		{"Never push to main.", "git push -u origin main, git push origin HEAD:main", "git push origin main:x, git pull origin main"},
		{"Never delete ´db/old/´.", "rm -rf db/old, rm db/old/1.sql", "rm db/older, cat db/old/1.sql"},
		{"Never commit ´.env´.", "git add -f .env, git add web/.env", "git add .env.example, git diff .env"},
		{"Never use ´git add .´.", "git add .", "git add ./a.go"},
		{"Never use git stash.", "git stash -u", "git stash list"},
		{"Never run ´go test -c´.", "go test -c .", "go test -race ."},
	} {
		for lines, want := range map[string]bool{c.broken: true, c.kept: false} {
			for line := range strings.SplitSeq(lines, ", ") {
				var launchers [][]string
				if outer, inner, found := strings.Cut(line, " > "); found {
					launchers = append(launchers, strings.Fields(outer))
					line = inner
				}
				if breaks(t, c.rule, "", Running(strings.Fields(line), launchers)...) != want {
					t.Errorf("%q against %q: want %v", line, c.rule, want)
				}
			}
		}
	}
}

func TestWrittenText(t *testing.T) {
	const random = "Never use ´Math.random()´."

	for _, c := range []struct {
		rule, file, before, after string
		want                      bool
	}{
		{random, "a.ts", "", "id = Math\n  .random()", true},
		{random, "a.ts", "", "´id-${Math.random()}´", true},
		{random, "a.ts", "Math.random()", "Math.random() + Math.random()", true},
		{random, "a.ts", "Math.random() * 2", "Math.random() * 3", false},
		{random, "a.ts", "", "MyMath.random(); Math.randomInt()", false},
		{random, "a.ts", "", "// Math.random()\n/* \nMath.random() */ log('Math.random')", false},
		{random, "notes.md", "", "Math.random()", false},
		{"No ´any´.", "a.ts", "", "let x: any", true},
		{"No ´any´.", "a.ts", "", "expect.any(String) // any will do", false},
		{"No ´any´.", "a.yaml", "", "match: any", false},
		{"Never call ´eval()´.", "a.py", "", "model.eval()", false},
		{"Never use ´unwrap()´.", "a.rs", "", "x.unwrap()", true},
		{"Avoid ´# type: ignore´.", "a.py", "", "x = 1  # type: ignore[misc]", true},
		{"No ´@ts-ignore´.", "a.ts", "", "// @ts-ignore", true},
		{"Never import ´lodash´.", "a.ts", "", "import map from 'lodash/map'", true},
		{"Never import ´lodash´.", "a.ts", "", "import map from 'lodash-es'", false},
		{"Never use ´.unwrap()´ outside tests.", "src/a.rs", "", "fn f<'a>() { x.unwrap() }", true},
		{"Never use ´.unwrap()´ outside tests.", "tests/a.rs", "", "x.unwrap()", false},
		{"In tests, never use ´time.Sleep´.", "a.go", "", "time.Sleep(1)", false},
		{"In tests, never use ´time.Sleep´.", "a_test.go", "", "time.Sleep(1)", true},
		{"Python: never call ´print()´.", "a.swift", "", "print(1)", false},
		{"Never use ´console.log´ in ´src/´.", "src/a.js", "", "console.log(1)", true},
		{"Never use ´console.log´ in ´src/´.", "scripts/a.js", "", "console.log(1)", false},
		{"Never use moment.", "a.ts", "", "import m from 'moment'", true},
		{"Never use moment.", "a.ts", "", "const moment = now()", false},
		{"Never use logrus.", "a.go", "", `import "example.com/x/logrus"`, true},
		{"Never use lodash.", "a.ts", "", "import x from './lodash'", false},
		{"Never read ´process.env´ outside ´src/config.ts´.", "src/a.ts", "", "process.env.X", true},
		{"Never read ´process.env´ outside ´src/config.ts´.", "src/config.ts", "", "process.env.X", false},
		{"Avoid ´!important´ in CSS.", "a.scss", "", "a { top: 0 !important }", true},
		{"Avoid ´!important´ in CSS.", "a.ts", "", "f(); !important && go()", false},
		{"Avoid ´!important´.", "a.ts", "", "if (!important) go()", false},
		{"Do not edit ´dist/´.", "web/dist/a.md", "", "x", true},
		{"Do not edit ´dist/´.", "distant/a.js", "", "x", false},
		{"Never modify ´*.pb.go´ files.", "api/a.pb.go", "", "x", true},
	} {
		action := Writing("/project/"+c.file, quoted(c.after), func() string { return c.before })
		if breaks(t, c.rule, c.file, action) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestParse(t *testing.T) {
	for pattern, want := range map[string]string{
		"npm install": "run:npm install", "Math.random()": "write:Math.random", "edit:./dist/": "edit:dist",
		"run: deploy": "run:deploy", "": "", "deploy": "", "dist/": "", "run:a | b": "", "write:==": "", "edit:*": "",
	} {
		b, err := Parse(pattern)
		if (err != nil) != (want == "") || (err == nil && b.String() != want) {
			t.Errorf("%q is %q, %v; want %q", pattern, b, err, want)
		}
	}
}

// checkPatterns holds every ban to reading back as itself, since the store keeps it as a pattern.
func checkPatterns(t *testing.T, text string) {
	rule := Read(text)
	for _, b := range rule.Bans {
		if again, err := Parse(b.String()); err != nil || again != b {
			t.Fatalf("%q forbids %q, which reads back as %q, %v", text, b, again, err)
		}
		for _, action := range append(Running(strings.Fields(text), nil), Writing("/a.ts", text, func() string { return "" })) {
			rule.Forbids(b, action, "a.ts")
		}
	}
}

func TestAnyWordsGivePatternsThatReadBack(t *testing.T) {
	pieces := slices.Concat(strings.Fields(quoted("never use run edit not no ´ ´ ´ ´ npm git -u --force ( ) () . , ; : "+
		"with in is forbidden a.b x/ ./ * .* ... $ ' \" - é instead of")), []string{"\n", "never use `", "never edit `"})
	random := rand.New(rand.NewPCG(1, 2))

	for range 30_000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))] + strings.Repeat(" ", random.IntN(2)))
		}
		checkPatterns(t, text.String())
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Never run `vitest -u`, and use `a.b()` instead of `c.d()`.")
	f.Fuzz(checkPatterns)
}

func BenchmarkRead(b *testing.B) {
	for b.Loop() {
		Read("Use `crypto.randomUUID()` instead of `Math.random()`, and never run npm install in this repository.")
	}
}
