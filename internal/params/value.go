package params

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Type is the type of a parameter's values.
type Type string

// The types.
const (
	Int     Type = "int"
	Float   Type = "float"
	Boolean Type = "boolean"
)

func parseType(text string) (Type, error) {
	switch strings.ToLower(text) {
	case "int", "integer", "long":
		return Int, nil
	case "float", "double":
		return Float, nil
	case "boolean", "bool":
		return Boolean, nil
	}
	return "", fmt.Errorf("unknown type %q; use int, boolean or float", text)
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

func unitBytes(unit string) (float64, bool) {
	unit = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(unit)), "b"), "i")
	power := strings.Index("kmgt", unit)
	return math.Pow(1024, float64(power+1)), len(unit) == 1 && power >= 0
}

// sizeUnit returns the bytes in one unit of the key's value, or 0 if it is known to be no size.
// Hadoop's convention decides for keys outside the catalogue.
func (k Key) sizeUnit() float64 {
	switch {
	case IsCatalogued(k.Name):
		return float64(k.Unit)
	case strings.HasSuffix(k.Name, "mb"):
		return megabyte
	case strings.HasSuffix(k.Name, "kb"):
		return 1024
	}
	return 1
}

// Parse reads a value as a user or a site file writes it: 8192, True, 0.5 or 8g.
func (p *Param) Parse(text string) (float64, error) { return p.parse(text, 1) }

func (p *Param) parse(text string, scale float64) (float64, error) {
	text = strings.TrimSpace(text)
	if p.Type == Boolean {
		on, err := parseBool(text)
		if on {
			return 1, nil
		}
		return 0, err
	}
	digits := strings.TrimRight(text, "kKmMgGtTiIbB ")
	if bytes, ok := unitBytes(text[len(digits):]); ok && p.sizeUnit() > 0 {
		scale = bytes / p.sizeUnit()
	} else {
		digits = text
	}
	value, err := strconv.ParseFloat(digits, 64)
	switch value *= scale; {
	case err != nil || math.IsNaN(value) || math.Abs(value) > 1<<53:
		return 0, fmt.Errorf("%q is not a number that this parameter takes", text)
	case p.Type == Int && value != math.Trunc(value):
		return 0, fmt.Errorf("%q is no whole number in this parameter's unit", text)
	}
	return value, nil
}

// Format writes a value as Hive takes it.
func (p *Param) Format(value float64) string {
	if p.Type == Boolean {
		return strconv.FormatBool(value != 0)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Format is Param.Format for a key that tuning.yml need not list.
func (k Key) Format(value float64) string {
	if k.Default == "true" || k.Default == "false" {
		return strconv.FormatBool(value != 0)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
