package sample

import (
	"fmt"

	"hive-advise/internal/call"
	"hive-advise/internal/hive"
	"hive-advise/internal/local"
	"hive-advise/internal/params"
)

// connection starts the real Hive as the job's call does, with the settings of every trial.
type connection struct {
	hive.Session
	in *local.Call
	// acidByDefault is set where a copy that is not external would be transactional.
	acidByDefault bool
}

func (s *Sampler) connect(in *local.Call, queue string) (*connection, error) {
	values, err := s.defaultSettings(in)
	if err != nil {
		return nil, fmt.Errorf("hive_default_config in %s: %w", s.Config.File, err)
	}
	for i := 0; i < len(queueKeys()) && queue != ""; i++ {
		values[queueKeys()[i]] = queue
	}
	c := &connection{Session: in.Session(), in: in}
	c.Values = values
	return c, nil
}

// defaultSettings returns those of hive_default_config that the job leaves alone.
func (s *Sampler) defaultSettings(in *local.Call) (params.Values, error) {
	words, err := call.SplitCommandLine(s.Config.SampleArguments)
	if err != nil {
		return nil, err
	}
	defaults, err := call.Parse(call.CLI, words, "")
	if err != nil {
		return nil, err
	}
	settings := params.Values{}
	for _, setting := range defaults.Settings {
		key := params.Canonical(setting.Key)
		if _, own := in.Scope.Given[key]; !own && !in.Scope.IsTunable(key) {
			settings[key] = setting.Value
		}
	}
	return settings, nil
}

// NewInquiry is for questions that need no task.
func (c *connection) NewInquiry() *hive.Inquiry { return c.withoutTasks(c.Session.NewInquiry()) }

// withoutTasks keeps the classic CLI from starting a Tez master that would only idle, as it does on
// starting with that engine.
func (c *connection) withoutTasks(q *hive.Inquiry) *hive.Inquiry {
	engine, _ := c.in.Scope.At(nil).Explicit(params.Engine)
	if c.Call.Client == call.CLI && !c.in.Subject().UnsureOfClient && engine == params.Tez {
		q.Values = params.Values{params.Engine: params.MapReduce}
		q.Do("set " + params.Engine + "=" + params.Tez)
	}
	return q
}
