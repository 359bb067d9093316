package rules

import (
	"slices"
	"strings"

	"agent-kernel/internal/guard/rules/inline"
	"agent-kernel/internal/guard/rules/sqltext"
	"agent-kernel/internal/shell"
)

var databaseRules = []rule{
	{"db.drop", Ask, "Drops a database, a table, a column or a collection.",
		"Take a dump, as in `pg_dump mydb > /tmp/mydb.sql`, and leave the drop to the user.", []string{
			"dropdb|dropuser|pg_dropcluster|pg_resetwal", "mysqladmin|mariadb-admin ... drop",
			"mysqladmin|mariadb-admin drop",
			"pg_restore +-c|--clean !-l|--list|-f|--file", "mongorestore +--drop", "mongoimport +--drop",
			"influx bucket|org delete", "influx delete", "nodetool truncate*",
			"neo4j-admin ... load +--overwrite-destination",
			"etcdctl del +--prefix|--from-key", "consul kv delete +-recurse",
			"rabbitmqctl reset|force_reset|purge_queue|delete_*",
			"kafka-topics|kafka-topics.sh +--delete",
		}},
	{
		id:      "db.drop-index",
		level:   Warn,
		reason:  "Drops an index. No data is lost, but queries may slow down until it is built again.",
		instead: "Note its definition first, as in `psql -c 'SELECT indexdef FROM pg_indexes'`.",
	},
	{
		id:     "db.truncate",
		level:  Ask,
		reason: "Empties a table.",
		instead: "Count the rows first: `psql -c 'SELECT count(*) FROM t'`. Then delete those you mean, " +
			"with a WHERE clause.",
	},
	{
		id:      "db.delete-all",
		level:   Ask,
		reason:  "Deletes every row or document, having no condition.",
		instead: "Add a condition, as in `psql -c 'DELETE FROM t WHERE id = 42'`.",
	},
	{
		id:      "db.update-all",
		level:   Ask,
		reason:  "Overwrites every row or document, having no condition.",
		instead: "Add a condition, as in `psql -c 'UPDATE t SET n = 0 WHERE id = 42'`.",
	},
	{
		id:      "db.flush",
		level:   Ask,
		reason:  "Deletes all keys of a key-value store, or all that fit a pattern.",
		instead: "Delete keys by name: `redis-cli DEL session:42`.",
	},
}

// database handles the clients that run statements.
func (c call) database() bool {
	switch c.name {
	case "psql", "pgcli", "cockroach", "usql", "vsql":
		o := parse(c.args, "-c -e -f -d -h -p -U -v -P -F --command --execute --file")
		c.statements(o.values("-c -e --command --execute"), o.values("-f --file"), false)
	case "mysql", "mariadb", "mycli", "cqlsh", "beeline", "hive", "trino", "spark-sql":
		args := slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return strings.HasPrefix(arg, "-p") })
		c.statements(parse(args, "-e -u -h -D -P -S --execute").values("-e --execute"), nil, true)
	case "clickhouse", "clickhouse-client", "sqlcmd", "snowsql", "sqlplus":
		c.statements(parse(c.args, "-q -Q -P -U -S -d --query").values("-q -Q --query"), nil, false)
	case "sqlite3", "sqlite", "duckdb", "litecli":
		c.sqlite()
	case "mongo", "mongosh":
		o := parse(c.args, "--eval -f --file")
		c.mongo(strings.Join(o.values("--eval"), "\n") + "\n" + c.input(o.values("-f --file")))
	case "redis-cli", "valkey-cli", "keydb-cli":
		const valued = "-h -p -a -n -u -s -r -i --user --pass --pattern --cluster --cacert --cert --key"
		c.redis(parseLeading(c.args, valued).operands)
		for line := range strings.Lines(c.Stdin) {
			c.redis(strings.Fields(line))
		}
	case "cypher-shell":
		if text := strings.ToUpper(strings.Join(c.args, " ") + c.Stdin); strings.Contains(text, "DETACH DELETE") &&
			!containsAny(text, "WHERE", "{") {
			c.report("db.delete-all")
		}
	default:
		if c.matches("bq query") || c.matches("wrangler d1 execute") || c.matches("turso db shell") ||
			c.matches("heroku pg:psql") ||
			c.matches("prisma db execute") ||
			c.matches("manage.py|rails dbshell|dbconsole") || c.matches("supabase db query") {
			if o := parse(c.args, "-c --command"); !c.hasFlag("--dry_run") {
				c.statements(append(o.values("-c --command"), last(o.operands), c.Stdin), nil, false)
			}
			return true
		}
		return false
	}
	return true
}

// statements judges the SQL given by flags and files, or else on standard input.
func (c call) statements(given, files []string, mysql bool) {
	if len(given) == 0 || len(files) > 0 {
		given = append(given, c.input(files))
	}
	c.sql(strings.Join(given, "\n;"), mysql)
}

func (c call) sql(script string, mysql bool) {
	ids := [...]string{
		sqltext.Drop:      "db.drop",
		sqltext.Truncate:  "db.truncate",
		sqltext.DeleteAll: "db.delete-all",
		sqltext.UpdateAll: "db.update-all",
		sqltext.DropIndex: "db.drop-index",
	}
	for _, statement := range sqltext.Destructive(shell.Plain(script), mysql) {
		c.add(ruleByID(ids[statement.Loss]), statement.Text)
	}
}

func (c call) sqlite() {
	var words, given []string
	for i := 0; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case !isFlag(arg):
			words = append(words, arg)
		case oneOf(arg, "-cmd --cmd -c -s -e") && i+1 < len(c.args):
			i++
			given = append(given, c.args[i])
		case oneOf(arg, "-separator -newline -nullvalue -init"):
			i++
		}
	}

	if len(words) == 0 || words[0] == ":memory:" || c.hasFlag("-readonly|--readonly") {
		return
	}

	given = append(given, words[1:]...)
	if len(words) == 1 {
		given = append(given, c.Stdin)
	}

	name, _, _ := strings.Cut(strings.TrimPrefix(shell.Plain(words[0]), "file:"), "?")
	script := strings.Join(given, "\n;")
	if sqltext.Writes(script) {
		c.touch(c.Abs(name), true)
	}
	if !c.inTemporary(c.resolve(name, true)) {
		c.sql(script, false)
	}
}

func (c call) mongo(script string) {
	for _, f := range inline.Calls(script, inline.Context{Slashes: true}) {
		arguments := strings.Join(strings.Fields(f.Rest), "")
		unfiltered := strings.HasPrefix(arguments, "({}") || strings.HasPrefix(arguments, "()")
		switch {
		case oneOf(f.Name, "drop dropDatabase dropAllUsers") ||
			(f.Name == "runCommand" && fits("({drop:*|({dropDatabase:*", arguments)):
			c.report("db.drop")
		case oneOf(f.Name, "deleteMany remove") && unfiltered:
			c.report("db.delete-all")
		case f.Name == "updateMany" && unfiltered:
			c.report("db.update-all")
		}
	}
}

func (c call) redis(words []string) {
	if len(words) == 0 {
		return
	}

	verb := strings.ToLower(words[0])
	rest := strings.ToLower(strings.Join(words[1:], " "))
	if oneOf(verb, "flushall flushdb") || (verb == "shutdown" && rest == "nosave") ||
		(oneOf(verb, "del unlink") && strings.Contains(rest, shell.Output)) ||
		(verb == "eval" && (containsAny(rest, "flushall", "flushdb") ||
			(strings.Contains(rest, "'del'") && strings.Contains(rest, "'keys'")))) {
		c.report("db.flush")
	}
}
