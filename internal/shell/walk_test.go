package shell

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line can still choose another

// recorder is a Host that notes what it is told and runs nothing. Of all programs, it knows only what echo prints.
type recorder struct {
	calls []Call
	// dirs has the folder of each call, since a call's Scope goes on changing.
	dirs      []string
	redirects []string
	unread    int
	bombs     int
}

func (r *recorder) Run(call Call) string {
	r.calls = append(r.calls, call)
	r.dirs = append(r.dirs, call.Dir)
	if call.Args[0] == "echo" {
		return strings.Join(call.Args[1:], " ") + "\n"
	}
	return Output
}

func (r *recorder) Redirect(call Call, target, content string, appends bool) {
	operator := " > "
	if appends {
		operator = " >> "
	}
	r.redirects = append(r.redirects, content+operator+call.Abs(target))
}

func (r *recorder) Read(_ *Scope, name string) string { return "text of " + name }
func (r *recorder) Pipe(string) string                { return "/dev/fd/63" }
func (r *recorder) Missing(_ *Scope, dir string) bool { return strings.HasSuffix(dir, "/missing") }
func (r *recorder) Unreadable(string)                 { r.unread++ }
func (r *recorder) ForkBomb(string)                   { r.bombs++ }

func follow(script string) (*recorder, *Walker) {
	host := new(recorder)
	walker := &Walker{Host: host}
	environment := map[string]string{"EDITOR": "vi"}
	scope := NewScope(Local, "/project", "/home/me", func(name string) string { return environment[name] })

	walker.Script(scope, script, "")
	return host, walker
}

// shown returns the arguments of all the script's calls of a program named show.
func shown(script string) (args []string) {
	host, _ := follow(script)
	for _, call := range host.calls {
		if call.Args[0] == "show" {
			args = append(args, call.Args[1:]...)
		}
	}
	return args
}

func TestWordsAreExpanded(t *testing.T) {
	for script, want := range map[string][]string{
		`show 'a b' "c d" e\ f ""`:                 {"a b", "c d", "e f", ""},
		`x='a b'; show $x "$x"`:                    {"a", "b", "a b"},
		`show ~ ~/a of=~/b '~'`:                    {"/home/me", "/home/me/a", "of=/home/me/b", "~"},
		`show a{b,c} {1..9}`:                       {"ab", "ac", "1", "9"},
		`show *.go '*.go' \?`:                      {Star + ".go", "*.go", "?"},
		`show $'a\tb'`:                             {"a\tb"},
		`show $EDITOR $NONE $RANDOM $(date)`:       {"vi", Unset, Given, Output},
		`show ${NONE:-a} ${EDITOR:+b} ${X:?}`:      {"a", "b", Given},
		`f=a/b.c.d; show ${f%.*} ${f%%.*} ${f#*/}`: {"a/b.c", "a/b", "b.c.d"},
		`x=aa; show ${x/a/b} ${x//a/b}`:            {"ba", "bb"},
		`a=(x 'y z'); a+=(w); show "${a[@]}"`:      {"x", "y z", "w"},
		`show "$(echo a b)" "$(<notes)"`:           {"a b", "text of notes"},
		`x=a; (x=b); x=c true; x=d | cat; show $x`: {"a"},
		`x=a; unset x; show $x`:                    {Unset},
		`set -u; show $NONE`:                       {Given},
		`set -u; set +u; show $NONE`:               {Unset},
		`set -o nounset; show $NONE`:               {Given},
		`set +o nounset; show $NONE`:               {Unset},
		`set -u; set +o nounset; show $NONE`:       {Unset},
		`f() { shift 2; show "$@"; }; f a b c`:     {"c"},
		`f() { shift 4; show "$@"; }; f a b`:       {"a", "b"},
		`[ -n "$X" ] && show $X`:                   {Given},
		`f() { shift; show "$@"; }; f a b c`:       {"b", "c"},
		`for x in a b; do show $x; done`:           {"a", "b"},
		`if c; then show a; else show b; fi`:       {"a", "b"},
		`case $x in a) show a;; *) show b;; esac`:  {"a", "b"},
		`echo a | while read x; do show $x; done`:  {"a"},
		`[[ -f $(show a) ]]; : $(( $(show b) ))`:   {"a", "b"},
		`f() { show a; }; echo 'show b' # show c`:  nil,
	} {
		if got := shown(script); !slices.Equal(got, want) {
			t.Errorf("%s\n got %+q\nwant %+q", script, got, want)
		}
	}
}

func TestTheWorkingFolderIsFollowed(t *testing.T) {
	for script, want := range map[string]string{
		"cd a/b; cd ..; here":              "/project/a",
		"cd; here":                         "/home/me",
		"cd /a; cd -; here":                "/project",
		"(cd /a); here":                    "/project",
		"pushd /a; popd; here":             "/project",
		"cd missing; here":                 "/project",
		"cd missing && here":               "/project/missing",
		"cd missing || exit; here":         "/project/missing",
		"cd missing || true; here":         "/project",
		"set -e; cd missing; here":         "/project/missing",
		"set +o errexit; cd missing; here": "/project",
		"cd $RANDOM; cd ../..; here":       Given,
	} {
		host, _ := follow(script)
		if got := host.dirs[len(host.dirs)-1]; got != want {
			t.Errorf("%s: ends in %+q, want %+q", script, got, want)
		}
	}
}

func TestRedirectionsSayWhatGoesWhere(t *testing.T) {
	for script, want := range map[string][]string{
		"echo a > f":             {"a\n > /project/f"},
		"echo a >> ~/f 2>&1":     {"a\n >> /home/me/f"},
		"echo a 2> f":            {Output + " > /project/f"},
		"{ cd /a; echo b; } > f": {"b\n > /project/f"},
		"sort < f > f":           {" > /project/f"},
		"sort < f | uniq > f":    {" > /project/f"},
		"echo a >&2":             nil,
	} {
		if host, _ := follow(script); !slices.Equal(host.redirects, want) {
			t.Errorf("%s\n got %+q\nwant %+q", script, host.redirects, want)
		}
	}
}

func TestACommandGetsItsInput(t *testing.T) {
	for script, want := range map[string]string{
		"echo a | cat":          "a\n",
		"cat < f":               "text of f",
		"x=a; cat <<< $x":       "a\n",
		"x=a; cat <<E\n$x\nE":   "a\n",
		"x=a; cat <<'E'\n$x\nE": "$x\n",
	} {
		host, _ := follow(script)
		if got := host.calls[len(host.calls)-1].Stdin; got != want {
			t.Errorf("%q: reads %+q, want %+q", script, got, want)
		}
	}
}

func TestWhatCannotBeFollowedIsReported(t *testing.T) {
	if host, _ := follow("show 'unclosed"); host.unread != 1 || len(host.calls) != 0 {
		t.Errorf("a script that does not parse gave %+v", host)
	}
	if host, _ := follow("f() { f | f & }; f"); host.bombs != 1 {
		t.Errorf("a fork bomb was reported %d times", host.bombs)
	}

	for name, script := range map[string]string{
		"size":      strings.Repeat("#", maxSize+1),
		"brackets":  strings.Repeat("( ", maxBrackets+1),
		"depth":     strings.Repeat("{ ", maxDepth+1) + "a" + strings.Repeat("; }", maxDepth+1),
		"steps":     "show " + strings.Repeat("{a,b}", 30),
		"expansion": "x=abcdefgh; " + strings.Repeat("x=$x$x; ", 40),
	} {
		if _, walker := follow(script); !walker.Exceeded() {
			t.Errorf("the limit on %s was not reached", name)
		}
	}
	if _, walker := follow("f() { f; }; f"); walker.Exceeded() {
		t.Error("a function that calls itself was followed without end")
	}
}

func TestAQuotedWordArrivesUnchanged(t *testing.T) {
	words := rapid.StringOf(rapid.SampledFrom([]rune("a/ '\"\\$`;|&*?[~#={,}(猫")))
	inDoubleQuotes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")

	rapid.Check(t, func(t *rapid.T) {
		word := words.Draw(t, "word")
		single := "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		double := `"` + inDoubleQuotes.Replace(word) + `"`
		script := "x=" + single + "; show " + single + " " + double + ` "$x"`

		if got := shown(script); !slices.Equal(got, []string{word, word, word}) {
			t.Fatalf("%s gave %+q", script, got)
		}
	})
}

func TestOutsideTextCannotForgeAMark(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "\xff", Unset, Given, Star, Bracket, Token(7)}))

	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(pieces.Draw(t, "pieces"), "")
		if got := Sanitize(text); !Known(got) || strings.Count(got, "a") != strings.Count(text, "a") {
			t.Fatalf("%+q became %+q", text, got)
		}
	})
}
