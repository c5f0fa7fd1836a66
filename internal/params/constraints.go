package params

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Check returns the first rule that a change breaks, counting the values it leaves alone. A rule
// that the change does not touch is not its business.
func (s *Scope) Check(change Values) error {
	c := checker{Scope: s, change: change}
	for _, key := range change.Keys() {
		if (IsContainer(key) || slices.Contains(positiveKeys[:], key)) && c.number(key) <= 0 {
			return fmt.Errorf("%s must be above 0", key)
		}
		if obstacle := s.heapObstacle(change, key); obstacle != "" {
			return errors.New(obstacle)
		}
	}
	for i := range HeapRules {
		if rule := &HeapRules[i]; rule == HeapRuleFor(rule.Key, s.Engine) {
			c.fitsHeap(rule)
		}
	}
	for _, rule := range OrderRules {
		if (rule.Engine == "" || s.Engine == "" || rule.Engine == s.Engine) && c.touches(rule.Smaller, rule.Larger) {
			c.require(c.number(rule.Smaller) <= c.number(rule.Larger), "must not exceed", rule.Smaller, rule.Larger)
		}
	}
	if limit := s.Number(nil, YARNMaximum); limit > 0 {
		c.fitsCluster(limit)
	}
	return c.err
}

// CheckProposal is Check for a set that no user chose. Where the cluster's largest container is
// not known, it also keeps to YARN's default, or to the largest that the job already asks for.
func (s *Scope) CheckProposal(change Values) error {
	c := checker{Scope: s, change: change, err: s.Check(change)}
	if s.Number(nil, YARNMaximum) == 0 {
		limit := float64(defaultYARNMaximum)
		for _, pair := range heapPairs {
			limit = max(limit, s.Number(nil, pair.container))
		}
		c.fitsCluster(limit)
	}
	return c.err
}

type checker struct {
	*Scope
	change Values
	err    error
}

func (c *checker) number(key string) float64 { return c.Number(c.change, key) }

func (c *checker) touches(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, ok := c.change[key]
		return ok
	})
}

// require records a broken rule about the first key, if the change touches any of the keys.
func (c *checker) require(holds bool, rule string, keys ...string) {
	if !holds && c.err == nil && c.touches(keys...) {
		c.fail(rule, keys...)
	}
}

func (c *checker) fail(rule string, keys ...string) {
	c.err = &brokenRule{keys[0], c.effective(c.change, keys[0]), rule, keys[1:]}
}

// brokenRule is worded only when it is shown, as a search breaks thousands.
type brokenRule struct {
	key, value, rule string
	others           []string
}

func (b *brokenRule) Error() string {
	return strings.TrimSpace(b.key + "=" + b.value + " " + b.rule + " " + strings.Join(b.others, ", "))
}

func (c *checker) fitsHeap(rule *HeapRule) {
	isOff := func(key string) bool { return c.IsOff(c.change, key) }
	if c.err != nil || !c.touches(rule.Key, rule.Container) && !c.touches(rule.Switches...) || slices.ContainsFunc(rule.Switches, isOff) {
		return
	}
	switch value := c.number(rule.Key); {
	case rule.TooLarge(value) && c.touches(rule.Key):
		c.fail(fmt.Sprint("must be at most ", rule.Largest), rule.Key)
	case !rule.Fits(value, c.Heap(c.change, rule.Container)):
		c.fail("must fit "+rule.Limit.Words+", which follows", rule.Key, rule.Container)
	}
}

func (c *checker) fitsCluster(limit float64) {
	for _, pair := range heapPairs {
		if c.touches(pair.container) {
			c.require(c.number(pair.container) <= limit, "must not exceed", pair.container, YARNMaximum)
		}
	}
}

// Validate turns a user's or another host's KEY=VALUE pairs into a change that this call can take.
func (s *Scope) Validate(pairs Values) (Values, error) {
	change := Values{}
	for _, key := range pairs.Keys() {
		if obstacle := s.Obstacle(Canonical(key)); obstacle != "" {
			return nil, errors.New(obstacle)
		}
		p := s.Tuning.Find(key)
		value, err := p.Parse(pairs[key])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		change[p.Name] = p.Format(value)
	}
	return change, s.Check(change)
}

// IsConstrained reports whether Check has a rule about a key.
func IsConstrained(key string) bool {
	return IsContainer(key) ||
		slices.ContainsFunc(HeapRules[:], func(r HeapRule) bool { return r.Key == key || slices.Contains(r.Switches, key) }) ||
		slices.ContainsFunc(OrderRules[:], func(r OrderRule) bool { return r.Smaller == key || r.Larger == key })
}
