package history

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

const finishedApp = `{"app":{"state":"FINISHED","startedTime":1000,"launchTime":3500,"elapsedTime":9000,"memorySeconds":4096,"vcoreSeconds":4}}`

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

func redirectingTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, address+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	}
}

func resourceManager(t *testing.T, addresses ...string) *ResourceManager {
	t.Helper()
	options := quickHTTP()
	options.User = "etl"
	rm, err := NewResourceManager(addresses, options)
	must(t, err)
	return rm
}

func TestUsage(t *testing.T) {
	for answer, want := range map[string]Usage{
		finishedApp: {MemoryMBSeconds: 4096, VcoreSeconds: 4, WaitSeconds: 2.5, Started: 1, Finished: true},
		`{"app":{"state":"ACCEPTED","startedTime":1000,"launchTime":0,"elapsedTime":7000}}`: {WaitSeconds: 7, Started: 1},
		`{"app":{"state":"KILLED","startedTime":1000,"elapsedTime":7000,"vcoreSeconds":1}}`: {VcoreSeconds: 1, Started: 1, Finished: true},
	} {
		got, err := resourceManager(t, strings.TrimPrefix(serve(t, answering(answer)), "http://")).Usage(t.Context(), "application_1_0001")
		must(t, err)
		same(t, got, want)
	}
}

func TestOnlyTheResourceManagerSaysNotFound(t *testing.T) {
	forgetful := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"RemoteException":{"message":"app with id: application_1_0001 not found"}}`, http.StatusNotFound)
	})
	for address, want := range map[string]bool{forgetful: true, serve(t, http.NotFound): false, serve(t, answering("{}")): false} {
		_, err := resourceManager(t, address).Usage(t.Context(), "application_1_0001")
		same(t, err != nil, true)
		same(t, errors.Is(err, ErrApplicationNotFound), want)
	}
}

func TestFailover(t *testing.T) {
	active := serve(t, answering(finishedApp))
	for name, handler := range map[string]http.HandlerFunc{
		"drops the connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"knows no active": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Refresh", "5;url=/again")
			w.WriteHeader(http.StatusTemporaryRedirect)
		},
		"has given up": answering("There is no active RM right now."),
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int64
			first := serve(t, func(w http.ResponseWriter, r *http.Request) { requests.Add(1); handler(w, r) })
			rm := resourceManager(t, first, active)
			for range 2 {
				_, err := rm.Usage(t.Context(), "application_1_0001")
				must(t, err)
			}
			same(t, requests.Load(), 1)

			_, err := resourceManager(t, first).Usage(t.Context(), "application_1_0001")
			wantError(t, err, first)
			same(t, requests.Load(), 1+tries)
		})
	}
}

func TestAnOldStandbyRedirectsWithRefresh(t *testing.T) {
	active := serve(t, answering(finishedApp))
	standby := serve(t, func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Refresh", "3; url="+active+r.URL.Path) })
	usage, err := resourceManager(t, standby).Usage(t.Context(), "application_1_0001")
	must(t, err)
	same(t, usage.Finished, true)
}

func TestCredentialsGoOnlyToNamedServers(t *testing.T) {
	credentials := func(r *http.Request) string {
		_, password, _ := r.BasicAuth()
		return strings.Join(strings.Fields(r.FormValue("user.name")+" "+r.FormValue("delegation")+" "+password+" "+r.Header.Get("Cookie")), " ")
	}
	seen := make(chan string, 10)
	var demandKerberos atomic.Bool
	active := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- credentials(r)
		if demandKerberos.Load() {
			w.Header().Set("WWW-Authenticate", "Negotiate")
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, finishedApp)
	})
	standby := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- credentials(r)
		http.SetCookie(w, &http.Cookie{Name: "hadoop.auth", Value: "signed"})
		redirectingTo(active)(w, r)
	})
	standby = strings.Replace(standby, "//", "//etl:"+secret+"@", 1) + "?delegation=token"

	rm := resourceManager(t, standby)
	_, err := rm.Usage(t.Context(), "application_1_0001")
	must(t, err)
	same(t, []string{<-seen, <-seen}, []string{"etl token " + secret, ""})

	_, err = resourceManager(t, standby, active).Usage(t.Context(), "application_1_0001")
	must(t, err)
	same(t, []string{<-seen, <-seen}, []string{"etl token " + secret, "etl"})

	demandKerberos.Store(true)
	_, err = rm.Usage(t.Context(), "application_1_0001")
	wantError(t, err, "give that address too")
	same(t, []string{<-seen, <-seen}, []string{"etl token " + secret + " hadoop.auth=signed", ""})
}

func TestMaxAllocation(t *testing.T) {
	const (
		capacity = `{"scheduler":{"schedulerInfo":{"maximumAllocation":{"memory":8192}}}}`
		fair     = `{"scheduler":{"schedulerInfo":{"type":"fairScheduler"}}}`
		conf     = `<configuration><property><name>yarn.scheduler.maximum-allocation-mb</name><value>6144</value></property></configuration>`
		noNodes  = `{"nodes":null}`
	)
	for _, test := range []struct {
		scheduler, nodes string
		want             int64
	}{
		{capacity, noNodes, 8192},
		{fair, noNodes, 6144},
		{capacity, `{"nodes":{"node":[{"availMemoryMB":1024},{"usedMemoryMB":1024,"availMemoryMB":3072}]}}`, 4096},
	} {
		answers := map[string]string{"/ws/v1/cluster/scheduler": test.scheduler, "/ws/v1/cluster/nodes": test.nodes, "/conf": conf}
		rm := resourceManager(t, serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, answers[r.URL.Path]) }))
		got, err := rm.MaxAllocationMB(t.Context())
		must(t, err)
		same(t, got, test.want)
	}
}

func TestRoom(t *testing.T) {
	const (
		capacity = `{"queues":{"queue":[{"queueName":"all","absoluteMaxCapacity":100.0,"queues":{"queue":[{"queueName":"etl","absoluteMaxCapacity":12.5}]}}]}}`
		fair     = `{"rootQueue":{"queueName":"root","childQueues":{"queue":[{"queueName":"root.etl","maxResources":{"memory":2000}}]}}}`
	)
	for _, test := range []struct {
		scheduler, queue string
		free, want       float64
	}{{capacity, "etl", 8000, 1000}, {fair, "etl", 8000, 2000}, {fair, "other", 6000, 6000}, {fair, "other", 0, 2000}} {
		rm := resourceManager(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/metrics") {
				fmt.Fprintf(w, `{"clusterMetrics":{"totalMB":8000,"availableMB":%.0f,"totalVirtualCores":80}}`, test.free)
			} else {
				fmt.Fprintf(w, `{"scheduler":{"schedulerInfo":%s}}`, test.scheduler)
			}
		}))
		megabytes, cores, err := rm.Room(t.Context(), test.queue)
		must(t, err)
		same(t, [2]float64{megabytes, cores}, [2]float64{test.want, test.want / 100})
	}
}
