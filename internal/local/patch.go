package local

import (
	"cmp"
	"fmt"
	"strings"

	"hive-advise/internal/call"
	"hive-advise/internal/job"
	"hive-advise/internal/params"
	"hive-advise/internal/secret"
)

// views returns the settings at each step that runs tasks, or those of the whole job if it has none.
func (in *Call) views() []call.View {
	if in.Call != nil {
		if views := in.Call.Views(in.Scope); views != nil {
			return views
		}
	}
	return []call.View{{Step: -1, Scope: in.Scope}}
}

// Validate returns a user's or another host's patch as Hive will get it. Each step is judged by its
// own settings, and values for the whole call must suit at least one.
func (in *Call) Validate(patch job.Patch) (valid job.Patch, err error) {
	views := in.views()
	if valid.Params, err = validateAtAny(views, patch.Params); err != nil {
		return valid, err
	}
	for _, step := range patch.Steps {
		if step.Params, err = validateAtAny(views, step.Params); err != nil {
			return valid, fmt.Errorf("line %d: %w", step.Line, err)
		}
		valid.Steps = append(valid.Steps, step)
	}
	return valid, nil
}

func validateAtAny(views []call.View, values params.Values) (params.Values, error) {
	var first error
	for _, view := range views {
		valid, err := view.Validate(values)
		if err == nil {
			return valid, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

// SetLines returns a patch, with the keys that follow its own, as statements for the job's script. One that
// holds a secret is a comment, as only the user can complete it.
func (in *Call) SetLines(patch job.Patch) string {
	var lines strings.Builder
	for line := range strings.Lines(in.setLines(patch)) {
		if secret.HasPlaceholder(line) {
			lines.WriteString("-- put the secret back in: ")
		}
		lines.WriteString(line)
	}
	return lines.String()
}

func (in *Call) setLines(patch job.Patch) string {
	var amendments []call.Amendment
	var atStart params.Values
	if in.Call != nil {
		amendments, atStart = in.Call.Amendments(patch, in.Call.Views(in.Scope))
	}
	if len(amendments)+len(atStart) == 0 { // no step is known to take them
		return in.Scope.WithFollowers(patch.Params).SetLines()
	}
	var lines strings.Builder
	if len(atStart) > 0 {
		lines.WriteString("-- as --hiveconf, since a session reads them when it starts:\n" + atStart.SetLines())
	}
	for _, a := range amendments {
		switch step := in.Call.Steps[a.Step]; {
		case a.Value != "":
			fmt.Fprintf(&lines, "-- in place of %s:\nSET %s=%s;\n", step.Where(), step.Key, a.Value)
		default:
			fmt.Fprintf(&lines, "-- before %s:\n%s\n", step.Where(), strings.Join(a.Before, "\n"))
		}
	}
	return lines.String()
}
