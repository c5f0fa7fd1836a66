package sample

import (
	"hive-advise/internal/call"
	"hive-advise/internal/hiveql"
	"hive-advise/internal/job"
)

// Omissions says, from a call's text alone, which statements its trials leave out. The error says why it cannot be sampled at all.
func Omissions(c *call.Call) ([]job.Omission, error) {
	script, err := rewrite(newRewriting(c, ""))
	if script == nil {
		return nil, err
	}
	return script.omissions(c), err
}

func (s *script) omissions(c *call.Call) (all []job.Omission) {
	ids := map[*hiveql.Statement]job.StepID{}
	for _, step := range c.Steps {
		ids[step.Statement] = step.ID
	}
	for _, o := range s.omitted {
		all = append(all, job.Omission{Step: ids[o.source], Line: o.source.Line, Reason: c.Scrub(o.String())})
	}
	return all
}
