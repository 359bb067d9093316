package cmdline

import "testing"

func TestHoldsFileContent(t *testing.T) {
	for command, want := range map[string]bool{
		"make test > test.log":                    false,
		"DEBUG=1 go test -run 'Cart' ./...":       false,
		"echo starting; npm ci":                   false,
		"bash -c 'make test'":                     false,
		"python -m pytest -c setup.cfg":           false,
		`pip install x`:                           false,
		`docker compose up -d db`:                 false,
		`(cd api && make test) > log 2>&1`:        false,
		`make test | tee log`:                     false,
		`uv run python -u app.py -c app.conf`:     false,
		`docker exec app sh -c 'make test'`:       false,
		`eval "$(pyenv init -)"`:                  false,
		`curl -s localhost | jq .name`:            false,
		`apt-get install -y jq`:                   false,
		`{ echo a; echo b; } > c.txt`:             true,
		`(echo a; cat b) > d.txt`:                 true,
		`for x in a b; do echo $x; done >> e.txt`: true,
		`f() { echo a; }; f > b`:                  true,
		`jq '.a=1' a.json > b.json`:               true,
		`sed 's/a/b/' a > b && mv b a`:            true,
		`sed 's/a/b/' a | sponge a`:               true,
		`awk 'BEGIN{print 1}' > z`:                true,
		`yq -i '.a = 1' a.yml`:                    true,
		`uv run python -c 'print(1)'`:             true,
		`python3 -u -c 'print(1)'`:                true,
		`python3 -W ignore -uc 'print(1)'`:        true,
		`node --no-warnings --eval='f()'`:         true,
		`docker exec app sh -c 'echo a > /etc/x'`: true,
		`bash -c "echo $A b > c"`:                 true,
		`find . -exec sed -i s/a/b/ {} +`:         true,
		`cp <(echo a) b`:                          true,
		`(echo a) | kubectl apply -f -`:           true,
		"cat > a.py <<EOF":                        true,
		"echo 'pad = on' >> app.conf":             true,
		"printf 'x' | sort | tee app.conf":        true,
		"cd api && sed -i 's/off/on/' a.conf":     true,
		"python3.11 -c 'print(1)'":                true,
		`sh -c "echo pad > app.conf"`:             true,
		`git commit -m "cut off in the middl…`:    true,
	} {
		if got := HoldsFileContent(command); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
}
