import express from "express";
import { charge } from "./services/payment.js";

express().use(express.json()).post("/charge", charge).listen(8080, "127.0.0.1");
