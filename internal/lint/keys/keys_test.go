package keys

import (
	"testing"

	"hive-advise/internal/params"
)

func TestTableIsConsistent(t *testing.T) {
	for name, key := range loaded().byName {
		if key.Current() == nil {
			t.Errorf("%s is renamed to an unknown key", name)
		}
		if key.Default != "" && !key.HasType(key.Default) {
			t.Errorf("the default of %s, %s, is no %s", name, key.Default, key.Type)
		}
		if canonical := params.Canonical(name); canonical != name && canonical != key.Successor {
			t.Errorf("the tuner renames %s to %s, and the jars to %q", name, canonical, key.Successor)
		}
	}
}

func TestEveryTunedKeyExists(t *testing.T) {
	for _, name := range params.CataloguedNames() {
		if Lookup(name) == nil {
			t.Errorf("%s is in no jar", name)
		}
	}
}
