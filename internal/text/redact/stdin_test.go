package redact

import (
	"strings"
	"testing"
)

// In these lines § is the secret.
func TestSecretsFedToALogin(t *testing.T) {
	for _, line := range []string{
		"echo § | docker login -u ci --password-stdin", `echo "§" | helm registry login r.example.com --password-stdin`,
		"echo -n '§'|podman login --password-stdin", `printf '%s\n' § | gh auth login --with-token`,
		`printf "§\n" | sudo -S make install`,
		"cd app && echo § | sudo -u root -kS ls", "echo § | /usr/bin/sudo --stdin ls",
		"echo § | base64 -d | docker login --password-stdin",
		"echo § \\\n  | docker login \\\n  --password-stdin", "echo § |\n  sudo -S ls",
		`echo § | ssh host "sudo -S reboot"`,
		`sh -c "echo \"§\" | sudo -S ls"`, "Error: `echo § | npm login` failed", "echo 'app:§' | sudo chpasswd",
		"echo § | passwd --stdin app",
		"docker login --password-stdin <<< §", `gh auth login --with-token <<<"§" && make`, "sudo -S <<< '§' ls",
		"<<< § sudo -S ls",
		"gh auth login --with-token <<EOF\n§\nEOF", "cat <<'END' | docker login --password-stdin\n§\nEND\nmake",
		"echo § | gpg --batch --passphrase-fd 0 -d a.gpg", "echo § | wrangler secret put NAME",
		"echo § | vault login -",
		"echo § 2>&1 | tool --token-stdin",
	} {
		for _, secret := range []string{"swordfish", fake(alnum, 24), fake(alnum, 1500)} {
			checkText(t, strings.Replace(line, "§", secret, 1), strings.Replace(line, "§", SecretMarker, 1))
		}
	}
	checkText(t, "echo 'two words | & more' | sudo -S ls", "echo '"+SecretMarker+"' | sudo -S ls")
}

func TestOtherPipesSurvive(t *testing.T) {
	for _, line := range []string{
		"echo $TOKEN | docker login --password-stdin", `echo "${{ secrets.TOKEN }}" | gh auth login --with-token`,
		`echo "$(cat token.txt | head -1)" | docker login --password-stdin`,
		"cat token.txt | docker login --password-stdin",
		`printf '%s' "$PASSWORD" | sudo -S ls`, `sudo -S ls <<< "$PASSWORD"`,
		"echo <your-token> | gh auth login --with-token",
		"echo hello | sudo tee /etc/motd", "echo vim | sudo pacman -S -",
		"echo starting; docker login --password-stdin < token.txt",
		"echo failed || npm login", "echo y | npm login", "echo some text | grep login",
		`echo body | mail -s "login is broken" ops`,
		"echo line | sudo tee -a /etc/passwd", "cat > login <<EOF\ntext\nEOF", "login << 2\nnext line",
		"git commit -F - <<EOF\nFix login\nEOF",
	} {
		checkText(t, line, line)
	}
}

// Each of these makes the same stretch a candidate again and again.
func BenchmarkRepeatedShellSigns(b *testing.B) {
	for _, unit := range []string{"<<", "a << ", " <<< a", "echo a|tr ", "login <<E\n"} {
		text := strings.Repeat(unit, (64<<10)/len(unit))
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Find(text)
			}
		})
	}
}
