package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// The size of the sample data in the warehouse.
const (
	warehouseDays = 400
	customerCount = 1500
)

type ferryRoute struct {
	from, to, vessel string
	miles            float64
	seats            int
}

func listRoutes() []ferryRoute {
	return []ferryRoute{
		{"Kilbrennan", "Sula", "MV Guillemot", 11.5, 24}, {"Kilbrennan", "Hestray", "MV Fulmar", 27, 32},
		{"Port Ness", "Eilean Mòr", "MV Sùlaire", 42.5, 40}, {"Ardvaig", "Little Skerry", "MV Puffin", 4.2, 16},
	}
}

func (l *tableLoader) insertRawRows(now time.Time) {
	for i, r := range listRoutes() {
		l.insertRow("routes", i+1, r.from, r.to, r.miles)
		l.insertRow("vessels", i+1, r.vessel, r.seats)
	}
	generator := rowGenerator{l, rand.New(rand.NewPCG(3, 4)), time.Date(2021, 3, 1, 0, 0, 0, 0, time.UTC), 0}
	for id := 1; id <= customerCount; id++ {
		email := fmt.Sprintf("%s.%s%d@example.org", generator.pickString("Isla", "callum", "zoe", "Priya", "tomasz", "morag"), generator.pickString("reid", "nair", "kerr", "novak"), id)
		l.insertRow("customers", id, email, generator.pickString("G", "G", "EH", "IV", "AB", "HS", "KW", "ZE"), generator.drawBool(0.4), generator.formatTime(id*700))
	}
	year, month, date := now.Date()
	for daysBack := warehouseDays; daysBack >= 0; daysBack-- {
		rowDate := time.Date(year, month, date-daysBack, 0, 0, 0, 0, time.UTC)
		dayNumber := rowDate.Unix() / int64(oneDay.Seconds())
		t := rowGenerator{l, rand.New(rand.NewPCG(uint64(dayNumber), 5)), rowDate, dayNumber * 10_000}
		t.addSailings(t.addWeather())
		t.addWebAndSupportRows(daysBack)
	}
}

// rowGenerator generates the raw rows of one day.
type rowGenerator struct {
	*tableLoader
	random *rand.Rand
	day    time.Time
	lastID int64
}

func (g *rowGenerator) allocateID() int64                 { g.lastID++; return g.lastID }
func (g *rowGenerator) drawBool(probability float64) bool { return g.random.Float64() < probability }
func (g *rowGenerator) pickString(choices ...string) string {
	return choices[g.random.IntN(len(choices))]
}
func (g *rowGenerator) formatTime(minute int) string {
	return g.day.Add(time.Duration(minute) * time.Minute).Format(time.DateTime)
}

// computeSeasonFactor returns a value from 0 in January to 1 in July.
func (g *rowGenerator) computeSeasonFactor() float64 {
	return (1 - math.Cos(2*math.Pi*float64(g.day.YearDay()-20)/365)) / 2
}

func roundToTenth(v float64) float64 { return math.Round(v*10) / 10 }

func (g *rowGenerator) addWeather() (wind float64) {
	wind = 8 + (5-3*g.computeSeasonFactor())*(1+g.random.ExpFloat64()*1.5)
	for hour := 0; hour < 24; hour += 6 {
		g.insertRow("weather", "Kilbrennan", roundToTenth(wind*(0.8+g.random.Float64()/5)), roundToTenth(wind/11), g.formatTime(hour*60))
	}
	return wind
}

func (g *rowGenerator) addSailings(wind float64) {
	demandFactor := 1.6 + 2.2*g.computeSeasonFactor()
	if weekday := g.day.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		demandFactor *= 1.3
	}
	for i, r := range listRoutes() {
		for _, dueMinute := range [...]int{8*60 + 15*i, 15*60 + 30*i} {
			sailing, isCanceled := g.allocateID(), wind > 25+400/r.miles
			var departedAt any
			if !isCanceled {
				departedAt = g.formatTime(dueMinute + int(g.random.ExpFloat64()*wind/6))
				g.insertRow("vessel_positions", i+1, 57+float64(g.random.IntN(9000))/1e4, -6-float64(g.random.IntN(9000))/1e4, roundToTenth(12+4*g.random.Float64()), g.formatTime(dueMinute+20))
				g.insertRow("cafe_sales", sailing, g.pickString("tea", "coffee", "bacon roll", "scone"), 220+g.random.IntN(5)*60, g.formatTime(dueMinute+15))
			}
			g.insertRow("sailings", sailing, i+1, i+1, g.formatTime(dueMinute), departedAt)
			for range int(demandFactor*float64(r.seats)/28 + g.random.Float64()) {
				g.addBooking(sailing, r, dueMinute, isCanceled)
			}
		}
		g.insertRow("crew_shifts", 100+i*10+g.random.IntN(6), i+1, 8+float64(g.random.IntN(7))/2, g.day.Format(time.DateOnly))
		liters := int(r.miles*500) + g.random.IntN(900)
		if int(g.day.Weekday()) == i+1 {
			g.insertRow("fuel_deliveries", i+1, liters, liters*78, g.day.Format(time.DateOnly))
		}
	}
}

func (g *rowGenerator) addBooking(sailing int64, r ferryRoute, dueMinute int, isCanceled bool) {
	booking, booked, channel, total := g.allocateID(), dueMinute-20-g.random.IntN(400), g.pickString("web", "web", "app", "kiosk", "agent"), 0
	var customer any
	if channel != "kiosk" {
		customer = 1 + g.random.IntN(customerCount)
	}
	g.insertRow("bookings", booking, customer, sailing, channel, g.drawBool(0.01), g.formatTime(booked))
	for range 2 + g.random.IntN(2) {
		class := g.random.IntN(4)
		fare := int(r.miles*4+60) * [...]int{10, 5, 6, 15}[class]
		var scanned any
		total += fare
		if !isCanceled && g.drawBool(0.97) {
			scanned = g.formatTime(dueMinute - 10)
		}
		g.insertRow("tickets", g.allocateID(), booking, [...]string{"adult", "child", "islander", "car"}[class], fare, scanned)
	}
	state := "settled"
	switch declined := g.drawBool(0.03); {
	case declined:
		state = "declined"
	case isCanceled:
		g.insertRow("refunds", g.allocateID(), booking, total, "weather", g.formatTime(dueMinute+60))
	case g.drawBool(0.03):
		g.insertRow("refunds", g.allocateID(), booking, total/2, g.pickString("technical", "customer"), g.formatTime(dueMinute+60))
	}
	g.insertRow("payments", fmt.Sprintf("pay_%x", booking), booking, total, g.pickString("card", "card", "card", "wallet", "voucher"), state, g.formatTime(booked+1))
}

func (g *rowGenerator) addWebAndSupportRows(daysBack int) {
	for range 2 {
		visitor, minute := fmt.Sprintf("v%06x", g.random.IntN(1<<24)), g.random.IntN(1400)
		for step, page := range []string{"/", "/timetable", "/book", "/pay"}[:1+g.random.IntN(4)] {
			g.insertRow("web_events", visitor, page, g.formatTime(minute+step))
		}
	}
	var closed any
	opened, days := 540+g.random.IntN(480), 1+g.random.IntN(14)
	if days <= daysBack {
		closed = g.formatTime(opened + days*24*60)
	}
	g.insertRow("support_cases", g.allocateID(), 1+g.random.IntN(customerCount), g.pickString("refund", "lost property", "access", "other"), g.formatTime(opened), closed)
	if g.drawBool(0.05) {
		g.insertRow("erasure_requests", customerCount+g.allocateID()%900, g.formatTime(opened))
	}
}
