package proof

// The best of many blind candidates is often only the luckiest, so it has a stricter proof.
const (
	leastSignal       = 24   // Bayes factor that some parameter matters
	leastExpectedGain = 0.02 // a log
	sureChance        = 0.97
	leastErrors       = 1.5
	// A best that stands is dropped once its chance falls below this and its own runs no longer vouch for it.
	keepChance = 0.8
)

// Searched is the evidence for a candidate that a search has picked from many.
type Searched struct {
	// Signal is the Bayes factor of all the runs for "some parameter matters" against "noise alone".
	Signal float64
	// Gain is the log gain that the model expects, and Chance its belief that there is any. The model
	// allows for selection, as it shrinks the luckiest run towards the rest.
	Gain, Chance float64
	// Errors is by how many standard errors its own runs beat the original's, which guards against a wrong model.
	Errors          float64
	Runs, Originals int
}

// IsPromising reports whether the gain would be worth proving.
func (s Searched) IsPromising() bool { return s.Gain > leastExpectedGain }

// Wins reports whether the model and the candidate's own runs agree that it beats the original.
func (s Searched) Wins() bool {
	return s.Originals > 1 && s.IsPromising() && s.Chance >= sureChance && s.Errors >= leastErrors
}

// IsProven can be satisfied by no single run, lucky or unlucky. A witness is another candidate that
// wins, and makes this one's most important change too.
func (s Searched) IsProven(hasWitness func() bool) bool {
	return s.Signal >= leastSignal && s.Wins() && (s.Runs > 1 || hasWitness())
}

// StillStands reports whether a candidate that was proven may stay the best.
func (s Searched) StillStands() bool { return s.Chance >= keepChance || s.Errors >= leastErrors }
