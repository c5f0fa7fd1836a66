package central

import (
	"context"
	"fmt"
	"os"

	"hive-advise/internal/job"
	"hive-advise/internal/local"
	"hive-advise/internal/sample"
)

// claimSeconds outlasts the sampling, so that a gateway whose plan was made before its result came does not repeat it.
const claimSeconds = 20 * 60 * 60

// Join makes a sampler one of several: it knows what the others have found, and takes no job that one of them has.
// finish, which is never nil, sends its own results.
func Join(ctx context.Context, home *local.Home, sampler *sample.Sampler) (finish func() error, err error) {
	d, err := Open(ctx, home.Config)
	if err != nil {
		return func() error { return nil }, err
	}
	host, _ := os.Hostname()
	gateway := fmt.Sprintf("%.255s", host+":"+home.Store.Dir)
	sampler.Claim = func(ctx context.Context, j *job.Job, isPlanned bool) error {
		holder, err := d.Claim(ctx, j.ID, gateway, claimSeconds)
		switch {
		case !isPlanned: // its user wants it sampled here and now
			return nil
		case err == nil && holder != gateway:
			return &sample.Refusal{Reason: "another gateway has taken it: " + holder}
		}
		return err
	}
	sync := func() error {
		_, err := d.Sync(ctx, home, sampler.Check)
		return err
	}
	return func() error {
		defer d.Close()
		return sync()
	}, sync()
}
