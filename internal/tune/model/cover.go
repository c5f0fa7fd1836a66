package model

import "slices"

// A model cannot see two parameters that help only together until they have
// moved together. So the search opens with runs that cover such pairs, as a
// covering array does, and covers more of them before it gives up.

// coverage records which pairs of moves have run together. A move takes a
// parameter far up or far down.
type coverage struct {
	space Space
	seen  [][]bool // by move and move
}

// move numbers the move that value v makes, or returns -1 if it stays near the original's.
func (c coverage) move(i, v int) int {
	param := c.space.Params[i]
	switch {
	case v > param.Original && 4*v >= param.Original+3*(len(param.Values)-1):
		return 2*i + 1
	case v < param.Original && 4*v <= param.Original:
		return 2 * i
	}
	return -1
}

func (s *search) coverage() coverage {
	c := coverage{space: s.Space, seen: make([][]bool, 2*len(s.Space.Params))}
	for i := range c.seen {
		c.seen[i] = make([]bool, len(c.seen))
	}
	for _, p := range s.tried {
		for i, v := range p {
			for k, w := range p {
				if a, b := c.move(i, v), c.move(k, w); a >= 0 && b >= 0 {
					c.seen[a][b] = true
				}
			}
		}
	}
	return c
}

// novelty counts the unseen pairs that parameter i makes in p.
func (c coverage) novelty(p Point, i int) int {
	count := 0
	if a := c.move(i, p[i]); a >= 0 {
		for k, w := range p {
			if b := c.move(k, w); b >= 0 && !c.seen[a][b] {
				count++
			}
		}
	}
	return count
}

// How much new pairs count against chance and expected harm: in the opening
// runs, and in the last ones before giving up.
const loosely, strictly = 1, 10

// cover returns a candidate that makes many unseen pairs of moves, or nil.
// It leaves out the values that are known to be slow or likely to fail.
func (s *search) cover(focus int) Point {
	c := s.coverage()
	curves := make([][]float64, len(s.Space.Params))
	for i := range curves {
		curves[i] = s.post.meanCurve(i)
	}
	var best Point
	most := 0
	for try := 0; try < 6 && (best == nil || focus == strictly); try++ {
		p, novelty := s.diversify(c, curves, float64(focus)), 0
		for i := range p {
			novelty += c.novelty(p, i)
		}
		if novelty > most && s.admissible(p, 0) {
			best, most = p, novelty
		}
	}
	return best
}

// diversify improves a random point's new pairs, one parameter at a time.
func (s *search) diversify(c coverage, curves [][]float64, focus float64) Point {
	const harmWeight, safetyWeight = 5, 3
	p := s.scatter(1)
	for _, i := range slices.Concat(s.rng.Perm(len(p)), s.rng.Perm(len(p))) {
		merit := func(q Point) float64 {
			novelty := float64(c.novelty(q, i)) / float64(len(q))
			return focus*(novelty+safetyWeight*s.hazards.safety(q)) - harmWeight*curves[i][q[i]] + s.rng.Float64()
		}
		best := merit(p)
		for _, v := range s.moves(i, p[i]) {
			q := p.with(i, v)
			if m := merit(q); m > best && s.admissible(q, 0) {
				p, best = q, m
			}
		}
	}
	return p
}
