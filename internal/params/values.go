package params

import (
	"maps"
	"slices"
	"strings"
)

// Values maps canonical keys to values as Hive takes them.
type Values map[string]string

// Keys returns the keys in order.
func (v Values) Keys() []string { return slices.Sorted(maps.Keys(v)) }

// String returns "key=value key=value", in order.
func (v Values) String() string {
	var pairs []string
	for _, key := range v.Keys() {
		pairs = append(pairs, key+"="+v[key])
	}
	return strings.Join(pairs, " ")
}

// SetLines returns the values as statements for a script.
func (v Values) SetLines() string {
	var lines strings.Builder
	for _, key := range v.Keys() {
		lines.WriteString("SET " + key + "=" + strings.ReplaceAll(v[key], ";", `\;`) + ";\n")
	}
	return lines.String()
}

// Only returns the values whose keys pass the test.
func (v Values) Only(keep func(key string) bool) Values {
	kept := Values{}
	for key, value := range v {
		if keep(key) {
			kept[key] = value
		}
	}
	return kept
}

// With returns a copy, never nil, in which other values are added and win.
func (v Values) With(over Values) Values {
	all := make(Values, len(v)+len(over))
	maps.Copy(all, v)
	maps.Copy(all, over)
	return all
}
