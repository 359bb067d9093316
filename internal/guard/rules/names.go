package rules

import (
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// This file holds what a name alone says about a file.

func components(name string) []string { return strings.Split(strings.Trim(name, "/"), "/") }

func isSystemFolder(name string) bool {
	return name == "/" || (len(name) <= 3 && strings.Contains(name, ":")) || oneOf(strings.TrimPrefix(name, "/private"),
		"/bin /boot /dev /etc /home /lib /lib64 /media /mnt /opt /proc /root /sbin /srv /sys /usr /usr/bin "+
			"/usr/lib /usr/local /var /var/lib /Applications /Library /System /Users /Volumes")
}

// isCache reports whether a file or folder is one that tools make again by themselves, wherever it lies.
func isCache(base string) bool {
	return oneOf(base, "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .hypothesis "+
		".ipynb_checkpoints .parcel-cache .turbo .next .nuxt .svelte-kit .eslintcache .nyc_output .sass-cache "+
		".DS_Store Thumbs.db DerivedData") ||
		oneOf(path.Ext(base), ".pyc .pyo .py[co] .py[cod] .egg-info .tsbuildinfo")
}

// isGenerated reports whether a path within a project is, by its name, the output of a build or a test.
func isGenerated(relative string) bool {
	return oneOf(path.Ext(relative), ".log .tmp .bak .orig .rej .swp .o .obj .class .so .map .pid .prof .out") ||
		strings.HasSuffix(relative, "~") || slices.ContainsFunc(components(relative), func(part string) bool {
		return isCache(part) || oneOf(part,
			"build _build dist out target coverage .coverage htmlcov .cache cache .venv venv .eggs "+
				".gradle .terraform .output .angular .expo .dart_tool obj Pods logs test-results playwright-report "+
				"storybook-static")
	})
}

// isScratch reports whether a path is named like something made for a moment's experiment.
func isScratch(relative string) bool {
	for i, part := range components(strings.ToLower(relative)) {
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return r < 'a' || r > 'z' }) {
			if oneOf(word, "tmp temp scratch repro reproduce reproduction debug dummy sandbox playground") ||
				(i == 0 && part != "test" &&
					oneOf(word, "test testproject testapp demo verify check issue output foo")) {
				return true
			}
		}
	}
	return false
}

// isIrreplaceable reports whether a file is of a kind that git ignores and nothing makes again: secrets, state, data.
func isIrreplaceable(base string) bool {
	if isScratch(base) || isGenerated(base) || containsAny(base, "example", "sample", "template") {
		return false
	}
	return base == ".env" || strings.HasPrefix(base, ".env.") || oneOf(base, "id_rsa id_ed25519") ||
		oneOf(path.Ext(base), ".tfstate .pem .key .keystore .jks .p12 .sqlite .sqlite3 .db")
}

func isDataFolder(base string) bool {
	return oneOf(base, "data uploads backups backup secrets pgdata postgres-data postgres_data db-data "+
		"db_data mysql-data")
}

// isSharedCache reports whether a path outside the project holds only what a package manager fetches again.
func isSharedCache(name, home string) bool {
	for dir := range strings.FieldsSeq("~/.cache ~/Library/Caches ~/.npm ~/.yarn/cache ~/.pnpm-store " +
		"~/.gradle/caches ~/.m2/repository ~/.cargo/registry ~/go/pkg/mod ~/.nuget/packages ~/.bun/install/cache " +
		"/root/.cache /var/cache /var/lib/apt/lists") {
		if within(name, strings.Replace(dir, "~", home, 1)) {
			return true
		}
	}
	return slices.ContainsFunc(components(shell.Plain(name)), isCache)
}

// isSettings reports whether a path outside the project is one of the user's or the system's own settings or keys,
// which every such machine has.
func isSettings(name, home string) bool {
	name = strings.TrimPrefix(name, "/private")
	for _, dir := range []string{strings.TrimPrefix(home, "/private"), "/root"} {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			first, _, _ := strings.Cut(rest, "/")
			return oneOf(first, ".ssh .gnupg .aws .kube .bashrc .bash_profile .bash_history .profile .zshrc "+
				".zshenv .zprofile .zsh_history .gitconfig .git-credentials .netrc .npmrc .pypirc .pgpass .vimrc "+
				".docker")
		}
	}

	if within(name, "/etc") {
		// A drop-in folder is where new files are meant to go.
		return !containsAny(name, ".d/", "/systemd/", "/keyrings/", "/sites-")
	}
	return within(name, "/boot") || within(name, "/bin") || within(name, "/sbin") || within(name, "/usr/bin") ||
		name == "/proc/sysrq-trigger"
}

func isDevice(name string) bool {
	rest, ok := strings.CutPrefix(name, "/dev/")
	return ok && !fits("null|zero|full|random|urandom|std*|tty*|console|kmsg|fd/*|pts/*|shm/*|tcp/*|udp/*|cu.*", rest)
}
