package tune

// Saving totals what the tuned runs saved, which may be negative. ok is false
// until a control has a tuned run beside it.
//
// Each control gives the ratio of the original to the tuned runs around it, and
// each tuned run is scaled by the nearest control's ratio. So growing data
// counts as neither a saving nor a loss.
func Saving(runs []RealRun) (seconds, cost float64, ok bool) {
	seconds, ok = saving(runs, func(r RealRun) float64 { return r.Seconds })
	cost, _ = saving(runs, func(r RealRun) float64 { return r.Cost })
	return seconds, cost, ok
}

func saving(runs []RealRun, measure func(RealRun) float64) (total float64, ok bool) {
	const reach = 2
	var controls []int
	var ratios []float64
	for i, r := range runs {
		if !r.Control || !Positive(measure(r)) {
			continue
		}
		var around []float64
		for _, n := range runs[max(0, i-reach):min(len(runs), i+reach+1)] {
			if !n.Control && Positive(measure(n)) {
				around = append(around, measure(n))
			}
		}
		if len(around) > 0 {
			controls, ratios = append(controls, i), append(ratios, measure(r)/Median(around))
		}
	}
	if len(controls) == 0 {
		return 0, false
	}
	nearest := 0
	for i, r := range runs {
		for nearest+1 < len(controls) && controls[nearest+1]-i < i-controls[nearest] {
			nearest++
		}
		if !r.Control {
			total += measure(r) * (ratios[nearest] - 1)
		}
	}
	return total, true
}
