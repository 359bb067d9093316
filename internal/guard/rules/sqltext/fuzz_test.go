package sqltext

import (
	"strings"
	"testing"
)

func FuzzDestructive(f *testing.F) {
	f.Add("BEGIN; DELETE FROM a; ROLLBACK; -- x\nDO $b$ BEGIN DROP TABLE c; END $b$; \\q", false)
	f.Add("UPDATE `a` SET b = 'it\\'s' /* c */ WHERE 1=1 # d\nGO\n", true)
	f.Fuzz(func(t *testing.T, script string, mysql bool) {
		Destructive(script, mysql)
		Writes(script)
		literal := strings.NewReplacer("'", "''", `\`, `\\`).Replace(script)
		found := Destructive("SELECT '"+literal+"'; DROP TABLE kept", mysql)
		if len(found) != 1 || !strings.Contains(found[0].Text, "kept") {
			t.Fatalf("a string counted as code, or hid some: %+v", found)
		}
	})
}
