# Every command that prints JSON, on one store. The tests run it line by line, and add --json to each that starts with ak.
# $ID is the id in the latest answer that had one, other than the inbox and observations.
git init -q . && mkdir -p src/ui src/core && echo 'export function total() {}' > src/core/cart.ts && echo 'import "../core/cart"' > src/ui/page.ts
printf 'test:\n\t@test ! -e broken || { echo "Error: it is broken"; false; }\n' > Makefile && git add -A && git commit -qm start
ak init
ak migrate json "$FIXTURES/store"
ak remember "Prices are integer cents." --scope project --tags money --file src/core/cart.ts --reason "Floats drift."
ak memory edit $ID --text "Prices are whole cents."
ak memory show $ID
ak memory history $ID
ak memory forget $ID
ak memory restore $ID
ak memory list
ak memory assign
ak memory search "price in cents" --explain
ak propose "Prices are never whole cents." --from claude --reason "A guess."
ak inbox
ak reject $ID --reason "They are."
ak propose "Freeze the clock in tests." --from codex
ak approve $ID
ak remember "Use pnpm, never npm." --block
ak memory edit $ID --unblock
ak synonym add pg postgres
ak synonym add k8s kubernetes
ak synonym remove k8s
ak synonym list
ak semantic status
ak semantic disable
ak search "transfers deadlock" --explain
ak context --query "transfers deadlock" --explain
ak file-context src/core/cart.ts
ak route "Drop the orders table in production"
ak route --on
ak failure capture --command "make test" --exit-code 2 --text "Error: connect ECONNREFUSED 127.0.0.1:6379"
ak failure resolve $ID --cause "Redis was not running." --fix "Start Redis."
ak failure show $ID
ak failure propose $ID --as rule
ak failure search "Error: connect ECONNREFUSED 127.0.0.1:6379"
ak failure learn --text "Error: cannot find module left-pad" --fix "Install it." --as workflow
ak failure mute $ID
ak failure list
ak impact --since 7d
ak failure stats
ak failure patterns
ak failure propose-pattern $ID
ak failure validate
ak failure capture --text "Error: this one is forgotten"
ak failure forget $ID
ak episode add --text "We chose Redis for carts. 猫" --title "Carts" --tags storage
ak episode show $ID
ak episode search "why Redis?"
ak context --query "Redis for carts, and prices in cents" --explain
ak episode list
ak episode stats
ak episode add --text "This talk is purged."
ak episode forget $ID --purge
ak episode add --text "This talk is forgotten."
ak episode forget $ID
ak episode sync
ak episode reindex
ak session start --agent codex
ak session observe $ID --type test_failure --command "make test" --exit-code 2 --text "The cart test fails."
ak session show $ID
ak session observations $ID
ak session timeline $ID
ak session end $ID
ak session list
ak session start --agent codex
ak session forget $ID
ak retention set 3650d
ak retention status
ak retention prune --dry-run
ak mode set trusted
ak mode set approval
ak mode show
ak agent add aider --trust propose-only
ak agent set aider --trust capture-only
ak agent show aider
ak agent list
ak agent remove aider
ak project identify
ak project trust
ak project set-id . storefront
ak project rename storefront "Shop front"
ak project show storefront
ak project list
ak project merge shopfront storefront
git clone -q . ../bank
ak project split ../bank --name Bank
ak guard --command "git reset --hard; rm -rf /"
ak guard --staged
echo '{"tool_name":"Bash","tool_input":{"command":"git push --force"}}' | ak hook PreToolUse --host codex
ak guard log
ak guard undo --list
ak guard rules
ak guard policy
ak guard policy set "$FIXTURES/store/source/policies/policies.json"
ak gate init
ak gate trust
touch broken; ak gate check; ak gate check; true
ak gate check
ak gate wrap-gap "The file broken is needed."
ak gate status --verify
rm broken
ak gate reset --profile
ak gate log
ak review init --task "Round prices" --agent claude
ak review handoff --context "A cent off" --constraints "No floats" --verify "make test"
ak review answer --verdict pass --evidence "src/core/cart.ts:1 rounds." --agent codex
ak review accept
ak review status
ak architecture init
ak architecture policy validate
ak architecture discover
ak architecture baseline
ak architecture contract init --task "Totals" --allow "src/core/**"
ak architecture contract show
ak architecture contract validate
echo 'import "../ui/page"' >> src/core/cart.ts
ak architecture check
ak architecture diff
ak architecture contract close
ak architecture graph
ak architecture reuse "cart total"
ak architecture exception add --rule layer:core --files "src/core/**" --reason "Being replaced" --owner billing --expires 30d
ak architecture exception list
ak architecture exception revoke $ID
ak architecture doctor
ak manifest create handoff --goal "Round prices" --next "Add the test" --out handoff.json
ak manifest validate handoff.json
ak manifest latest --dir .
ak manifest divergence handoff.json
ak manifest preflight handoff.json
ak manifest compile handoff.json
ak manifest resume handoff.json
ak manifest activate handoff.json
ak manifest deactivate
ak knowledge init
ak knowledge add "Totals round once, after the sum."
git add -A && git commit -qm knowledge
ak knowledge sync
ak knowledge list
ak knowledge check
ak capture enable --command "echo []"
echo '// more' >> src/ui/page.ts
ak capture run
ak capture retry
ak capture status
ak capture disable
ak compile
ak sync --host claude
ak link --host claude
ak publish
ak publish --project
ak setup --host claude --yes
ak setup --undo
ak unlink
ak enforce install --host claude --dry-run
ak enforce status --host claude
ak enforce uninstall
ak mcp install claude --dry-run
ak mcp uninstall claude
ak git-hook install --dry-run
ak git-hook uninstall
ak daemon start --port 0
ak daemon restart --port 0
ak daemon status
ak status --runtime
ak doctor --runtime
ak daemon stop
git init -q --bare ../remote.git
ak remote add ../remote.git
ak remote sync
ak remote status
ak remote add team ../other.git --project .
ak remote remove team
ak export json ../out
ak export ../bundle.json
ak import ../bundle.json
ak reindex
ak validate
ak backup
ak backup list
ak restore latest
ak status
ak doctor --fix
