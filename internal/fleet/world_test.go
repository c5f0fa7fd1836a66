package fleet_test

import (
	"math"
	"math/rand/v2"
	"time"

	"hive-advise/internal/job"
)

// The truth behind the simulation. Nothing here knows how the fleet is run.

const (
	jobCount, nightCount = 400, 90
	oneOffsANight        = 4
	day                  = 24 * 60 * 60
	// firstNight is a Wednesday's start.
	firstNight = 1_930_348_800 / day * day
)

type trueJob struct {
	table              int
	seconds, megabytes float64
	noise, growth      float64
	weekdays           [7]float64 // how large each is; 0 if it does not run
	at                 int64      // of the day
	born, ends         int        // nights
	edit               int
	// faster and leaner are what the right values gain, in time and in memory × time.
	faster, leaner float64
	// findings is what its counters suggest, and showsTasks whether real runs show them.
	findings   job.Prospect
	showsTasks bool
}

func between(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

func spread(random *rand.Rand, deviation float64) float64 {
	return math.Exp(deviation * random.NormFloat64())
}

func newTrueJob(random *rand.Rand, table int) trueJob {
	j := trueJob{
		table: table, seconds: 300 * spread(random, 1.3), megabytes: 16384 * spread(random, 0.7), noise: between(random, 0.04, 0.14),
		growth: between(random, 0, 0.008), weekdays: [7]float64{1, 1, 1, 1, 1, 1, 1}, at: random.Int64N(4 * 60 * 60), ends: nightCount,
		faster: 1, leaner: 1, findings: job.Prospect{IsKnown: true}, showsTasks: random.IntN(2) == 0,
	}
	switch kind := random.IntN(20); {
	case kind < 5:
		j.weekdays[time.Saturday], j.weekdays[time.Sunday] = 0.5, 0.4
	case kind < 8:
		j.weekdays[time.Monday] = 2.2
	case kind < 10:
		j.weekdays[time.Saturday], j.weekdays[time.Sunday] = 0, 0
	case kind < 11:
		j.weekdays = [7]float64{}
		j.weekdays[random.IntN(7)] = 1
	}
	if table%3 > 0 {
		j.faster = between(random, 1.05, 1.8)
		j.leaner = j.faster * between(random, 1, 3)
		j.findings.Time, j.findings.Memory = min(0.9, (1-1/j.faster)*spread(random, 0.4)), min(0.95, (1-1/j.leaner)*spread(random, 0.3))
	} else if random.IntN(4) == 0 {
		j.findings.Time, j.findings.Memory = 0.2, 0.2 // a false trail
	}
	return j
}

// newWorld returns every version of every job, and the one-offs. An edit makes another job of the same name.
func newWorld(seed uint64) (jobs []trueJob) {
	random := rand.New(rand.NewPCG(seed, 1))
	for table := range jobCount {
		j := newTrueJob(random, table)
		for night := 1; night < nightCount; night++ {
			if random.Float64() < 0.003 {
				j.ends = night
				jobs = append(jobs, j)
				j.born, j.ends, j.edit = night, nightCount, j.edit+1
			}
		}
		jobs = append(jobs, j)
	}
	for i := range nightCount * oneOffsANight {
		j := newTrueJob(random, jobCount+i)
		j.born, j.ends = i/oneOffsANight, i/oneOffsANight+1
		jobs = append(jobs, j)
	}
	return jobs
}

// size returns the seconds of a night's original run without its noise, or 0 if there is none.
func (j *trueJob) size(night int) float64 {
	if night < j.born || night >= j.ends {
		return 0
	}
	return j.seconds * math.Pow(1+j.growth, float64(night)) * j.weekdays[time.Unix(firstNight+int64(night)*day, 0).UTC().Weekday()]
}

// account is a true net saving.
type account struct{ seconds, mbSeconds float64 }

// save books a tuned run whose original would have taken some seconds.
func (a *account) save(j *trueJob, seconds float64) {
	a.seconds, a.mbSeconds = a.seconds+seconds*(1-1/j.faster), a.mbSeconds+seconds*j.megabytes*(1-1/j.leaner)
}

// allKnowing is the net of a plan that knows every gain and every job's future. It needs the same three
// runs to prove a best and has the same budget, but makes no control run and samples nothing in vain.
func allKnowing(jobs []trueJob, budget float64) (net account) {
	isTuned := make([]bool, len(jobs))
	for night := range nightCount {
		for i := range jobs {
			if isTuned[i] {
				net.save(&jobs[i], jobs[i].size(night))
			}
		}
		for left := budget; ; {
			best, bestReturn, bestCost := -1, 1.0, account{}
			for i := range jobs {
				j, size := &jobs[i], jobs[i].size(night)
				cost := account{size * (1 + 2/j.faster), size * j.megabytes * (1 + 2/j.leaner)}
				if isTuned[i] || size == 0 || j.leaner == 1 || cost.seconds > left {
					continue
				}
				var future account
				for later := night + 1; later < j.ends; later++ {
					future.save(j, j.size(later))
				}
				// What pays within the period comes first by its saving for each second of the budget.
				if gained := future.mbSeconds / cost.seconds; future.mbSeconds > cost.mbSeconds && gained > bestReturn {
					best, bestReturn, bestCost = i, gained, cost
				}
			}
			if best < 0 {
				break
			}
			isTuned[best], left = true, left-bestCost.seconds
			net.seconds, net.mbSeconds = net.seconds-bestCost.seconds, net.mbSeconds-bestCost.mbSeconds
		}
	}
	return net
}
