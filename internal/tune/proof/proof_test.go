package proof

import (
	"math"
	"math/rand/v2"
	"testing"

	"hive-advise/internal/tune"
)

// patch is the true effect of some values: its time, the memory it holds and its CPU, over the original's.
type patch struct{ time, held, cpu float64 }

// promotions returns the share of proofs that end well, and their mean number of runs. One run in
// fifty is an outlier, and CPU is half as noisy as the clock.
func promotions(p patch, noise float64, nights int, objective tune.Objective) (share, runs float64) {
	const proofs = 4000
	rng := rand.New(rand.NewPCG(1, 2))
	run := func(p patch) Run {
		drift := noise * rng.NormFloat64()
		seconds := 100 * p.time * math.Exp(drift)
		if rng.IntN(50) == 0 {
			seconds *= 1.5
		}
		return Run{Seconds: seconds, MBSeconds: seconds * p.held * math.Exp(0.02*rng.NormFloat64()), CPU: p.cpu * math.Exp(drift/2+0.02*rng.NormFloat64())}
	}
	original := patch{1, 1, 1}
	for range proofs {
		e := Evidence{Original: []Run{run(original)}, Objective: objective, MaxCost: 2}
		for range nights {
			e.Nights = append(e.Nights, run(original).Seconds)
		}
		outcome := NeedsPatched
		for outcome == NeedsPatched || outcome == NeedsOriginal {
			if outcome == NeedsPatched {
				e.Patched = append(e.Patched, run(p))
			} else {
				e.Original = append(e.Original, run(original))
			}
			outcome = Judge(e).Outcome
		}
		if runs += float64(len(e.Original)+len(e.Patched)) / proofs; outcome == Proven {
			share += 1.0 / proofs
		}
	}
	return share, runs
}

func TestFalsePromotionsAreRareAndTrueOnesUsual(t *testing.T) {
	for _, test := range []struct {
		name      string
		patch     patch
		objective tune.Objective
		low, high float64
	}{
		{"no effect", patch{1, 1, 1}, tune.Time, 0, 0.05},
		{"no effect on cost", patch{1, 1, 1}, tune.Cost, 0, 0.05},
		{"a little leaner", patch{1, 0.96, 1}, tune.Time, 0, 0.05},
		{"leaner but slower by three tenths", patch{1.3, 0.5, 1.3}, tune.Time, 0, 0.05},
		{"faster but too dear", patch{0.6, 6, 0.6}, tune.Time, 0, 0.01},
		{"leaner", patch{1, 0.6, 1}, tune.Time, 0.75, 1},
		{"slower but cheaper", patch{1.3, 0.4, 1.3}, tune.Cost, 0.9, 1},
		{"faster by less work", patch{0.65, 1, 0.65}, tune.Time, 0.9, 1},
		{"faster by more tasks", patch{0.55, 1.5, 1}, tune.Time, 0.9, 1},
	} {
		for _, noise := range []float64{0.05, 0.1} {
			for _, nights := range []int{0, 1, 8} {
				share, runs := promotions(test.patch, noise, nights, test.objective)
				t.Logf("%s, noise %.2f, %d nights: %.3f in %.1f runs", test.name, noise, nights, share, runs)
				if share < test.low || share > test.high+1e-9 || runs > 4.1 {
					t.Errorf("that is outside %.2f to %.2f", test.low, test.high)
				}
			}
		}
	}
}

func TestOneRunProvesNothing(t *testing.T) {
	fast, slow := Run{10, 10, 10}, Run{100, 100, 100}
	if v := Judge(Evidence{Original: []Run{slow}, Patched: []Run{fast}}); v.Outcome != NeedsPatched {
		t.Errorf("one lucky run: %+v", v)
	}
	// The same work in less time may only mean that the cluster was busy for the original.
	unlucky := Evidence{Original: []Run{{100, 100, 10}}, Patched: []Run{fast, fast}, Nights: []float64{10, 11}}
	if v := Judge(unlucky); v.Outcome != NeedsOriginal {
		t.Errorf("one unlucky original: %+v", v)
	}
	drifting := Evidence{Original: []Run{{68, 68, 60}}, Patched: []Run{{40, 40, 35}, {25, 25, 22}}, Nights: []float64{65}}
	if v := Judge(drifting); v.Outcome != NeedsOriginal {
		t.Errorf("a load that is falling: %+v", v)
	}
	if unlucky.Nights = []float64{100, 101}; Judge(unlucky).Outcome != Proven {
		t.Error("nights like the original do not vouch for it")
	}
}
