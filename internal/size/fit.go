package size

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"hive-advise/internal/config"
	"hive-advise/internal/params"
)

// Fit returns the text of a tuning.yml with its memory ranges fitted to the cluster. Other entries
// and all comments stay, and no entry is added.
func (z Sizing) Fit(tuningText []byte) ([]byte, error) {
	tuning, err := params.ParseTuning(tuningText)
	if err != nil || len(tuning) == 0 {
		return tuningText, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(tuningText, &document); err != nil {
		return nil, err
	}
	entries := document.Content[0].Content
	for i, p := range tuning {
		if choices, standIn := z.rangeOf(p); choices != nil {
			entries[2*i+1] = withRange(entries[2*i+1], choices, standIn)
		}
	}
	var fitted bytes.Buffer
	encoder := yaml.NewEncoder(&fitted)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return nil, err
	}
	if _, err := params.ParseTuning(fitted.Bytes()); err != nil {
		return nil, fmt.Errorf("the fitted file would not load (%w); write out the entries that share a YAML anchor", err)
	}
	return fitted.Bytes(), nil
}

// FitTuning is Fit for the tuning.yml in force.
func (z Sizing) FitTuning(cfg *config.Config) ([]byte, error) {
	_, origin, err := cfg.LoadTuning()
	text := cfg.DefaultTuning
	if err == nil && origin != config.Embedded {
		text, err = os.ReadFile(origin)
	}
	if err != nil {
		return nil, err
	}
	return z.Fit(text)
}

// SaveTuning makes a text the user's tuning.yml. It returns the path, and that of the copy that it
// keeps of an earlier file, or "".
func SaveTuning(cfg *config.Config, text []byte) (path, backup string, err error) {
	if cfg.Paths.Settings == "" {
		return "", "", errors.New("there is no home folder to save in; set HIVE_ADVISE_HOME")
	}
	path = filepath.Join(cfg.Paths.Settings, "tuning.yml")
	target, _ := filepath.EvalSymlinks(path)
	for n := 1; backup == ""; n++ {
		name := fmt.Sprintf("%s.old%d", path, n)
		if err := os.Link(target, name); err == nil {
			backup = name
		} else if errors.Is(err, fs.ErrNotExist) {
			break
		} else if !errors.Is(err, fs.ErrExist) {
			return "", "", fmt.Errorf("keeping a copy of tuning.yml: %w", err)
		}
	}
	return path, backup, config.WriteSettings(path, text)
}

// rangeOf returns the choices and the default for a parameter, or nil if the cluster has no say in it.
func (z Sizing) rangeOf(p *params.Param) (choices []int, standIn int) {
	standIn, err := strconv.Atoi(z.Settings[p.Name])
	if err != nil || strings.HasPrefix(p.Name, "yarn.") && p.Name != params.MRAM {
		return nil, 0
	}
	// YARN rounds a request up to a multiple of its minimum, so sizes in between buy nothing.
	var containers []int
	for _, multiple := range []int{1, 2, 3, 4, 6, 8} {
		if multiple < z.Containers { // the master needs one
			containers = append(containers, multiple*z.ContainerMB)
		}
	}
	if rule := params.HeapRuleFor(p.Name, ""); rule == nil {
		choices = containers
	} else {
		for _, choice := range p.Choices {
			if rule.Fits(choice, params.HeapFor(float64(slices.Max(containers)))) && !rule.TooLarge(choice) {
				choices = append(choices, int(choice))
			}
		}
	}
	choices = append(choices, standIn)
	slices.Sort(choices)
	return slices.Compact(choices), standIn
}

// withRange returns a copy of an entry with other values. Those are in the key's own unit.
func withRange(entry *yaml.Node, choices []int, standIn int) *yaml.Node {
	if entry.Kind == yaml.AliasNode {
		entry = entry.Alias
	}
	number := func(n int) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(n)} }
	fitted := &yaml.Node{Kind: yaml.MappingNode, Style: entry.Style, LineComment: entry.LineComment}
	for field := range slices.Chunk(entry.Content, 2) {
		value := field[1]
		switch strings.ToLower(field[0].Value) {
		case "unit":
			continue
		case "default_value":
			value = number(standIn)
		case "choices":
			value = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
			for _, choice := range choices {
				value.Content = append(value.Content, number(choice))
			}
		}
		value.LineComment = field[1].LineComment
		fitted.Content = append(fitted.Content, field[0], value)
	}
	return fitted
}
