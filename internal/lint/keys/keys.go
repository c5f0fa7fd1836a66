// Package keys is the catalogue of configuration keys in Hive, Tez and Hadoop. Its two tables are
// written by scripts/catalogue/generate and parsed on first use.
package keys

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

// keysTable has one key a line, with the fields of Key parted by tabs. Empty last fields are cut.
//
//go:embed keys.tsv
var keysTable string

// NewestHive is the last major version of Hive that the catalogue knows.
const NewestHive = 4

// Versions lists major versions of Hive, one digit each, in ascending order.
type Versions string

// Has reports whether the major version is listed.
func (v Versions) Has(major int) bool { return strings.Contains(string(v), strconv.Itoa(major)) }

// Last returns the newest version listed, which must be at least one.
func (v Versions) Last() int { return int(v[len(v)-1] - '0') }

// Key is what the jars say about one key.
type Key struct {
	Name      string
	Type      string   // boolean, int, long, float or string; "" if no table declares it
	Declared  Versions // "" for a key that is not Hive's own
	Default   string   // in the newest version, if it is a plain word or number
	Allowed   []string // nil if any value of the type will do
	Successor string   // the current name of a renamed key
	Tolerated Versions // those that have dropped the key but let SET name it
	Enforced  Versions // those in which SET refuses a value that is not allowed
}

type catalogue struct {
	byName map[string]*Key
	names  []spelling
}

var (
	loadKeys sync.Once
	all      catalogue
)

func loaded() *catalogue {
	loadKeys.Do(func() {
		all.byName = make(map[string]*Key, strings.Count(keysTable, "\n"))
		for line := range strings.Lines(keysTable) {
			var fields [8]string
			copy(fields[:], strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
			key := &Key{
				Name: fields[0], Type: fields[1], Declared: Versions(fields[2]), Default: fields[3],
				Successor: fields[5], Tolerated: Versions(fields[6]), Enforced: Versions(fields[7]),
			}
			if fields[4] != "" {
				key.Allowed = strings.Split(fields[4], ",")
			}
			all.byName[key.Name] = key
			all.names = append(all.names, newSpelling(key.Name))
		}
	})
	return &all
}

// Lookup returns the key of exactly this name, or nil.
func Lookup(name string) *Key { return loaded().byName[name] }

// Current returns the key under the name it has now.
func (k *Key) Current() *Key {
	if k.Successor != "" {
		return Lookup(k.Successor)
	}
	return k
}

// HasType reports whether Java would read the value as the key's type.
func (k *Key) HasType(value string) bool {
	var err error
	switch k.Type {
	case "boolean":
		return strings.EqualFold(value, "true") || strings.EqualFold(value, "false")
	case "int":
		_, err = strconv.ParseInt(value, 10, 32)
	case "long":
		_, err = strconv.ParseInt(value, 10, 64)
	case "float":
		_, err = strconv.ParseFloat(strings.TrimRight(value, "fFdD"), 64)
	}
	return err == nil
}
