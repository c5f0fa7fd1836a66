package params

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func siteOf(values Values) func(string) (string, bool) {
	return func(key string) (string, bool) { return values[key], values[key] != "" }
}

func TestHeapAndContainerMoveTogether(t *testing.T) {
	for name, test := range map[string]struct {
		site      Values
		container string
		heap      float64 // before the move
		opts      string  // after it; "" if they are left alone
	}{
		"Tez derives it":         {Values{Container: "8192"}, Container, 6553, ""},
		"by the site's fraction": {Values{Container: "8192", tezHeapShare: "0.5"}, Container, 4096, ""},
		"its own options":        {Values{Container: "8192", ContainerOpts: "-server -Xms6g -Xmx6g"}, Container, 6144, "-server -Xms1638m -Xmx1638m"},
		"another spelling":       {Values{Container: "8192", ContainerOpts: "-XX:MaxHeapSize=6g"}, Container, 6144, "-Xmx1638m"},
		"Tez's task options":     {Values{Container: "8192", tezTaskOpts: "-Xms5g -Xmx6g -Xmn2g"}, Container, 6144, "-Xmx1638m -Xms1638m -Xmn819m"},
		"the cluster's default":  {Values{Container: "8192", tezTaskClusterOpts: "-Xmx6g", ContainerOpts: "-Da=b"}, Container, 6144, "-Da=b -Xmx1638m"},
		"Hive's come last":       {Values{Container: "8192", tezTaskOpts: "-Xmx6g", ContainerOpts: "-Xmx5g"}, Container, 5120, "-Xmx1638m"},
		"a map task's":           {Values{MapOpts: "-Xmx800m -Da=b", mapAdminOpts: "-server", ContainerOpts: "-Xmx5g"}, Container, 800, "-server -Xmx1638m -Da=b"},
		"flags that would go":    {Values{MapOpts: "-Da=b"}, Container, 819, "-Da=b"},
		"options that wake":      {Values{ContainerOpts: "-Xmx5g"}, Container, 819, "-Xmx1638m"},
		"a child's, on Tez":      {Values{ChildOpts: "-Xmx200m"}, Container, 200, "-Xmx1638m"},
		"a variable size":        {Values{Container: "8192", ContainerOpts: "-Xmx${${which}}m", "which": "big", "big": "6000"}, Container, 6000, "-Xmx1638m"},
		"variable options":       {Values{Container: "8192", ContainerOpts: "${all}", "all": "-Xmx6g -Dpassword=x"}, Container, 6144, "${all} -Xmx1638m"},
		"HDP's version":          {Values{TezAMOpts: "-Dhdp.version=${hdp.version} -Xmx3g"}, TezAM, 3072, "-Dhdp.version=${hdp.version} -Xmx1638m"},
		"the master's default":   {Values{mrAMAdminOpts: "-server"}, TezAM, 1024, "-server -Xmx1638m"},
		"the masters' cluster":   {Values{tezAMClusterOpts: "-Xmx3g", TezAMOpts: "-Da=b"}, TezAM, 3072, "-Da=b -Xmx1638m"},
		"a child's":              {Values{ChildOpts: "-Xmx200m -Da=b"}, ReduceMemory, 200, "-Xmx1638m -Da=b"},
		"it may be Hadoop 2":     {nil, MapMemory, 819, "-Xmx1638m"},
	} {
		s := &Scope{Site: siteOf(test.site)}
		want := Values{test.container: "2048"}
		got := s.WithFollowers(want)
		if test.opts != "" {
			want[OptsOf(test.container)] = test.opts
		}
		if heap := s.Heap(nil, test.container); heap != test.heap || !maps.Equal(got, want) {
			t.Errorf("%s: a heap of %v, then %v; want %v, then %v", name, heap, got, test.heap, want)
		}
	}
	s := &Scope{Engine: MapReduce, HiveMajor: func() int { return 4 }, Given: Values{TezTask: "8192"}}
	if got := s.WithFollowers(Values{MapMemory: "2048", Container: "2048"}); len(got) != 3 || got[TezTask] != "2048" {
		t.Errorf("on Hive 4: %v", got)
	}
}

func TestAContainerStaysIfItsHeapCannotFollow(t *testing.T) {
	sized := func(opts string) func(string) (string, bool) {
		return siteOf(Values{Container: "8192", ContainerOpts: opts, "loop": "${loop}", "size": "6g"})
	}
	unseen := func(hidden string) func(string) bool { return func(key string) bool { return key == hidden } }
	for name, s := range map[string]*Scope{
		"the SQL reads it":      {Set: Values{ContainerOpts: "-Xmx6g"}, Read: map[string]bool{ContainerOpts: true}},
		"the server refuses it": {Site: sized("-Xmx6g"), Refused: []string{ContainerOpts}},
		"an unread file":        {Unseen: unseen(tezTaskOpts)},
		"an unread variable":    {Site: sized("-Xmx${size}"), Unseen: unseen("size")},
		"an unknown variable":   {Site: sized("${more}")},
		"an endless variable":   {Site: sized("-Xmx${loop}")},
		"a secret":              {Site: sized("-Xmx6g -Djavax.net.ssl.trustStorePassword=x")},
	} {
		s.Tuning = shipped(t)
		change := Values{Container: "2048"}
		if got := s.WithFollowers(change); len(got) > 0 || s.Obstacle(Container) == "" || s.Check(change) == nil || s.Obstacle(TezSort) != "" {
			t.Errorf("%s: %v, with the obstacle %q", name, got, s.Obstacle(Container))
		}
	}
}

func TestAServersOptionsAreKnownOnlyFromItsReport(t *testing.T) {
	tuning := shipped(t)
	var answers []string
	for _, key := range tuning.SiteKeys() {
		answers = append(answers, key+" is undefined")
	}
	answers = append(answers, tezTaskOpts+"=-Dfrom=hive", MapOpts+"=-Dpassword=CANARY", ReducersMax+"=7")
	listing := []string{"tez.lib.uris=/tez", TezAMOpts + "=-Xmx${am}m -Da=b", "am=777", tezTaskOpts + "=-Dfrom=tez", "env:TOKEN=CANARY"}
	server := func(answers, listing []string) (*Scope, Values) {
		s := &Scope{Tuning: tuning, Given: Values{ReducersMax: "7"}, Site: siteOf(Values{TezAMOpts: "-Xmx9g", ReduceOpts: "-Dlocal"})}
		s.UseReport(nil, true)
		report := s.ReadReport(answers, listing)
		s.UseReport(report, true)
		return s, report
	}

	s, report := server(answers, listing)
	if _, own := report[ReducersMax]; own || strings.Contains(report.String(), "CANARY") || report[tezTaskOpts] != "-Dfrom=hive" {
		t.Errorf("the report is %v", report)
	}
	got := s.WithFollowers(Values{TezAM: "2048", ReduceMemory: "2048", MapMemory: "2048"})
	want := Values{TezAM: "2048", TezAMOpts: "-Xmx1638m -Da=b", ReduceMemory: "2048", ReduceOpts: "-Xmx1638m"}
	if !maps.Equal(got, want) || s.Heap(nil, TezAM) != 777 {
		t.Errorf("got %v, from a heap of %v", got, s.Heap(nil, TezAM))
	}
	if s, _ := server(answers, listing[1:]); s.Obstacle(TezAM) == "" || s.Obstacle(ReduceMemory) != "" {
		t.Error("without tez-site.xml, MapReduce's containers may move and Tez's may not")
	}
	if s, _ := server(nil, nil); slices.ContainsFunc(s.Searchable(), func(p *Param) bool { return IsContainer(p.Name) }) {
		t.Error("a container of a server that was never asked may move")
	}
}

func TestTheMapJoinSizeIsAtMostTwoThirdsOfTheHeap(t *testing.T) {
	const limit, over = "1073741824", "1073741825" // of 1536 MB
	for _, test := range []struct {
		engine        string
		given, change Values
		refused       bool
	}{
		{Tez, nil, Values{Container: "1920", MapJoinSize: limit}, false},
		{Tez, nil, Values{Container: "1920", MapJoinSize: over}, true},
		{Tez, Values{MapJoinSize: over}, Values{Container: "1920"}, true},
		{Tez, Values{MapJoinSize: over, AutoJoin: "false"}, Values{Container: "1920"}, false},
		{Tez, Values{MapJoinSize: over, AutoJoin: "false"}, Values{AutoJoin: "true"}, true},
		{Tez, Values{DirectJoin: "false"}, Values{MapJoinSize: over}, true},
		{MapReduce, Values{DirectJoin: "false"}, Values{MapJoinSize: over}, false},
		{MapReduce, Values{Container: "8192"}, Values{MapMemory: "1920", MapJoinSize: over}, true},
		{"", nil, Values{Container: "1920", MapJoinSize: limit}, false},
		{Tez, nil, Values{Container: "8192", TezSort: "4000"}, false},
	} {
		if _, err := (&Scope{Tuning: shipped(t), Engine: test.engine, Given: test.given}).Validate(test.change); (err != nil) != test.refused {
			t.Errorf("%s with %v, then %v: %v", test.engine, test.given, test.change, err)
		}
	}
}

func TestASmallContainerLeavesRoomBesideItsHeap(t *testing.T) {
	s, small := &Scope{Site: siteOf(Values{Container: "8192"})}, Values{Container: "512"}
	if got := s.WithFollowers(small)[ContainerOpts]; got != "-Xmx320m" {
		t.Errorf("its options are %q", got)
	}
	if s.Refused = []string{ContainerOpts}; s.Check(small) == nil || s.Check(Values{Container: "1024"}) != nil {
		t.Error("only a size whose derived heap fits may do without the options")
	}
}
