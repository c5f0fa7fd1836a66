package fleet

import (
	"cmp"
	"math"
	"slices"
	"time"

	"hive-advise/internal/job"
	"hive-advise/internal/tune"
)

// night is a real run that did the whole job, whatever the hour.
type night struct {
	*job.Run
	// level is the log of its seconds.
	level float64
}

func appendNights(nights []night, runs []job.Run) []night {
	for i := range runs {
		if run := &runs[i]; isWholeRealRun(run) {
			nights = append(nights, night{run, math.Log(run.WorkSeconds())})
		}
	}
	return nights
}

// tunedBy returns the best that the run used, or 0.
func (n night) tunedBy() int64 {
	if n.Kind == job.Tuned {
		return n.Best
	}
	return 0
}

// firstFrom returns the place of the first night that started at or after a time.
func firstFrom(nights []night, at int64) int {
	i, _ := slices.BinarySearchFunc(nights, at, func(n night, at int64) int { return cmp.Compare(n.Started, at) })
	return i
}

// around returns the place of the night that started nearest to a time, or -1 if none did within half a day.
func around(nights []night, at int64) int {
	nearest, distance := -1, int64(day/2)
	next := firstFrom(nights, at)
	for i := max(0, next-1); i < min(len(nights), next+1); i++ {
		if d := max(nights[i].Started-at, at-nights[i].Started); d < distance {
			nearest, distance = i, d
		}
	}
	return nearest
}

// noise is the standard deviation of a run's level, as seen from the run before it and from the one a week earlier.
type noise struct{ nightly, weekly float64 }

// isWeekly reports whether the day of the week tells more of a run than the day before does.
func (n noise) isWeekly() bool { return n.weekly < 0.85*n.nightly }

func (n noise) least() float64 { return min(n.nightly, n.weekly) }

func noiseOf(nights []night) noise {
	const (
		assumed, assumedRuns = 0.1, 3
		meanStepPerSD        = 1.128 // of normal noise
		outlier              = 0.7
		latest               = 42
	)
	var sums, counts [2]float64
	for i := max(1, len(nights)-latest); i < len(nights); i++ {
		for lag, other := range [2]int{i - 1, around(nights[:i], nights[i].Started-week)} {
			if other >= 0 && nights[other].tunedBy() == nights[i].tunedBy() {
				sums[lag] += min(outlier, math.Abs(nights[i].level-nights[other].level)) / meanStepPerSD
				counts[lag]++
			}
		}
	}
	nightly := (sums[0] + assumed*assumedRuns) / (counts[0] + assumedRuns)
	return noise{nightly, (sums[1] + nightly) / (counts[1] + 1)}
}

// schedule is when a job runs.
type schedule struct {
	// starts holds the latest, failed runs too.
	starts []int64
	gap    int64 // the median between them
	// seconds is how long it takes.
	seconds int64
}

func (m *Member) schedule() (s schedule) {
	const latest = 400
	for i := range m.Runs[max(0, len(m.Runs)-latest):] {
		if run := &m.Runs[max(0, len(m.Runs)-latest)+i]; run.Kind.IsReal() && run.Kind != job.Fallback {
			s.starts = append(s.starts, run.Started)
		}
	}
	var gaps []float64
	for i := max(1, len(s.starts)-15); i < len(s.starts); i++ {
		gaps = append(gaps, float64(s.starts[i]-s.starts[i-1]))
	}
	s.gap, s.seconds = int64(tune.Median(gaps)), int64(m.usualSeconds())
	return s
}

func (s schedule) last() int64 { return s.starts[len(s.starts)-1] }

// next returns when the run after the last is to start, or 0 if the job keeps no schedule.
func (s schedule) next() int64 {
	const shortestGap, fewestRuns = 10 * 60, 4
	if len(s.starts) < fewestRuns || s.gap < shortestGap {
		return 0
	}
	if s.gap > 2*day || s.last()-s.starts[0] < week-day/2 {
		if !s.isEven() {
			return 0
		}
		// In its first week, a job may yet turn out to rest at weekends.
		next := s.last() + s.gap
		for s.gap <= 2*day && isWeekend(next) && !slices.ContainsFunc(s.starts, isWeekend) {
			next += s.gap
		}
		return next
	}
	// What it did in each of the last two weeks it will do again, so a job may rest at weekends.
	for _, start := range s.starts {
		slot := start + week
		if slot > s.last()+s.gap/2 && (s.starts[0] > start-week+s.slack() || s.ranNear(start-week)) {
			return slot
		}
	}
	return 0
}

func isWeekend(at int64) bool {
	weekday := time.Unix(at, 0).Weekday()
	return weekday == time.Saturday || weekday == time.Sunday
}

func (s schedule) isEven() bool {
	for i := max(1, len(s.starts)-4); i < len(s.starts); i++ {
		if gap := s.starts[i] - s.starts[i-1]; max(gap-s.gap, s.gap-gap) > s.gap/4 {
			return false
		}
	}
	return true
}

// slack is how far from its time a run may start.
func (s schedule) slack() int64 { return min(s.gap/4, 3*hour) }

func (s schedule) ranNear(at int64) bool {
	i, _ := slices.BinarySearch(s.starts, at-s.slack())
	return i < len(s.starts) && s.starts[i] <= at+s.slack()
}

// usualSeconds is the mean of the job's last seven runs without the longest, or 0.
func (m *Member) usualSeconds() float64 {
	latest := m.nights[max(0, len(m.nights)-7):]
	var sum, longest float64
	for _, n := range latest {
		sum, longest = sum+n.WorkSeconds(), max(longest, n.WorkSeconds())
	}
	if len(latest) < 3 {
		return sum / max(1, float64(len(latest)))
	}
	return (sum - longest) / float64(len(latest)-1)
}

// runsADay counts the last four weeks, or the last three gaps of a rarer job.
func (m *Member) runsADay() float64 {
	if len(m.nights) < 2 {
		return 0
	}
	last := len(m.nights) - 1
	first := min(firstFrom(m.nights, m.nights[last].Started-4*week), max(0, last-3))
	return float64(last-first) / max(1, float64(m.nights[last].Started-m.nights[first].Started)/day)
}
