package rules

import (
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// A rule is one row of a family's table. Code reports it by its id, or it matches commands by its patterns.
//
// A pattern is a row of words, each of which may list alternatives with | and hold the wildcard *:
//
//	kubectl|oc delete ns|namespace   the program, then its first operands in order, in any case
//	gcloud ... delete                ... stands for any operands
//	compose down +-v|--volumes       + needs one of these flags
//	helm uninstall !--keep-history   ! forbids them
//
// The word after a flag may be that flag's value, so it is passed over if need be.
// No pattern matches a call for help or a dry run.
type rule struct {
	id              string
	level           Level
	reason, instead string
	patterns        []string
}

func families() [][]rule {
	return [][]rule{shellRules, gitRules, fileRules, databaseRules, ormRules, containerRules, kubernetesRules,
		infrastructureRules, cloudRules, syncRules, systemRules, selfRules}
}

// Rules lists the built-in rules, family by family.
func Rules() []Rule {
	var all []Rule
	for _, r := range slices.Concat(families()...) {
		all = append(all, Rule{r.id, r.level, r.reason})
	}
	return all
}

func ruleByID(id string) rule {
	for _, family := range families() {
		for _, r := range family {
			if r.id == id {
				return r
			}
		}
	}
	return rule{id: id, level: Ask}
}

// matchPatterns reports the first rule that has a pattern for the call.
func (c call) matchPatterns() {
	for _, family := range families() {
		for _, r := range family {
			if slices.ContainsFunc(r.patterns, c.matches) {
				if !c.rehearses() {
					c.add(r, c.Source)
				}
				return
			}
		}
	}
}

func (c call) matches(pattern string) bool {
	programs, rest, _ := strings.Cut(pattern, " ")
	if !strings.Contains(programs, c.name) || !fits(programs, c.name) {
		return false
	}

	var words []string
	for word := range strings.FieldsSeq(rest) {
		if word[0] != '+' && word[0] != '!' {
			words = append(words, word)
		} else if c.hasFlag(word[1:]) != (word[0] == '+') {
			return false
		}
	}
	return matchOperands(words, c.args[:min(len(c.args), 64)])
}

func matchOperands(words, args []string) bool {
	if len(words) == 0 {
		return true
	}

	anywhere := words[0] == "..."
	if anywhere {
		words = words[1:]
	}

	mayBeValue := false
	for i, arg := range args {
		if arg == "--" {
			break
		}

		if isFlag(arg) {
			mayBeValue = !strings.Contains(arg, "=") && !oneOf(arg, "-q --quiet -y --yes --force")
			continue
		}

		if (!anywhere || !mayBeValue) && fits(words[0], strings.ToLower(shell.Plain(arg))) &&
			matchOperands(words[1:], args[i+1:]) {
			return true
		}
		if !anywhere && !mayBeValue {
			break
		}
		mayBeValue = false
	}

	return false
}

// fits reports whether word is among the alternatives a|b|c*.
func fits(alternatives, word string) bool {
	for alternative := range strings.SplitSeq(alternatives, "|") {
		if alternative == word || (strings.Contains(alternative, "*") && shell.Match(alternative, word)) {
			return true
		}
	}
	return false
}

// hasFlag looks for any of the flags a|b, or a=value, without knowing which of the program's flags take a value.
func (c call) hasFlag(alternatives string) bool {
	for wanted := range strings.SplitSeq(alternatives, "|") {
		for i, arg := range c.args {
			name, value, _ := strings.Cut(arg, "=")
			switch {
			case !isFlag(arg):
			case arg == wanted, name == wanted && value != "false" && value != "none":
				return true
			case i+1 < len(c.args) && arg+"="+c.args[i+1] == wanted:
				return true
			case len(wanted) == 2 && arg[1] != '-' && len(arg) <= 4 && strings.Contains(arg[1:], wanted[1:]):
				return true // bundled, as in -af
			}
		}
	}
	return false
}

// rehearses reports whether the call only asks for help or a dry run.
func (c call) rehearses() bool {
	return c.hasFlag("--help|-help|--dry-run|--dryrun|--dryRun|-dry-run|--what-if|--pretend|--preview-only|"+
		"--dump-sql|--generate-cli-skeleton") ||
		(len(c.args) > 0 && (c.args[0] == "help" || oneOf(c.args[len(c.args)-1], "-h help")))
}
