package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class StockTest {
    private final Stock stock = new Stock();

    @Test
    void deliveriesAddUp() {
        stock.receive("bolt", 40);
        stock.receive("bolt", 2);
        assertEquals(42, stock.available("bolt"));
    }

    @Test
    void unknownItemHasNone() {
        assertEquals(0, stock.available("nut"));
    }
}
