package cmdline

import "testing"

func TestHoldsFileContent(t *testing.T) {
	for command, want := range map[string]bool{
		"make test > test.log":                 false,
		"DEBUG=1 go test -run 'Cart' ./...":    false,
		"echo starting; npm ci":                false,
		"bash -c 'make test'":                  false,
		"python -m pytest -c setup.cfg":        false,
		"cat > a.py <<EOF":                     true,
		"echo 'pad = on' >> app.conf":          true,
		"printf 'x' | sort | tee app.conf":     true,
		"cd api && sed -i 's/off/on/' a.conf":  true,
		"python3.11 -c 'print(1)'":             true,
		`sh -c "echo pad > app.conf"`:          true,
		`git commit -m "cut off in the middl…`: true,
	} {
		if got := HoldsFileContent(command); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
}
