package local

import (
	"fmt"

	"hive-advise/internal/call"
	"hive-advise/internal/config"
	"hive-advise/internal/job"
	"hive-advise/internal/params"
	"hive-advise/internal/policy"
	"hive-advise/store"
)

// Home is one user's settings and store.
type Home struct {
	Config *config.Config
	Tuning params.Tuning
	Store  *store.Store
}

// Stored returns a job's latest call, for reasoning only: its secrets stay redacted.
func (h *Home) Stored(j *job.Job) (*Call, error) {
	return Stored(h.Tuning, h.Store, j, nil)
}

// Pin makes the user's values a job's best, and returns them as Hive will get them.
func (h *Home) Pin(j *job.Job, values params.Values) (params.Values, error) {
	in, err := h.Stored(j)
	if err != nil {
		return nil, err
	}
	patch, err := in.Validate(job.Patch{Params: values})
	if err != nil {
		return nil, err
	}
	return patch.Params, h.Store.Promote(&job.Best{Job: j.ID, Params: patch.Params, Source: job.Pinned, SQLHash: j.SQLHash, Baseline: j.Baseline})
}

// Unpin removes a job's pin, and reports whether it had one.
func (h *Home) Unpin(j *job.Job) (bool, error) {
	best, err := h.Store.Best(j.ID)
	if err != nil || best == nil || best.Source != job.Pinned {
		return false, err
	}
	return true, h.Store.Withdraw(job.Withdrawal{Best: best.ID, Why: job.Unpinned})
}

// Forget deletes a job, unless a sampler has it or has left scratch space that only its call can reach.
func (h *Home) Forget(j *job.Job) error {
	unlock, err := h.Store.Lock(j.ID)
	if err != nil {
		return fmt.Errorf("job %s may be being sampled (%w); try again when that has ended", j.ID, err)
	}
	defer unlock()
	ledger, err := h.Store.Scratches()
	for _, entry := range ledger {
		if entry.Job == j.ID {
			return fmt.Errorf("job %s still has scratch space in Hive; `hive-advise sample --all --budget 1m` removes that first", j.ID)
		}
	}
	if err != nil {
		return err
	}
	return h.Store.Forget(j.ID)
}

// NeedsCheck reports whether Hive has yet to be asked about a job: about the tables that it writes,
// or about its server's settings, which no file on this host need show.
func (h *Home) NeedsCheck(j *job.Job) bool {
	stored, _ := h.Store.Call(j.ID)
	return stored != nil && NeedsCheck(j, stored.Client)
}

// NeedsCheck is Home's method for those who have the job's call at hand.
func NeedsCheck(j *job.Job, client call.Client) bool {
	return policy.NeedsCheck(j) || client == call.Beeline && j.Site[params.OperationLog] == ""
}
